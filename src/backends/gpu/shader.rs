//! Generates and compiles the shaders. The rule is written into their source code.
//!
//! B3/S23 uses binary-banter's circuit of three-input gates. Any other rule adds up the 3 x 3
//! window to four digits, worth 1, 2, 2 and 4, and applies a synthesised netlist to those digits and
//! the cell.

use super::strips::{HALO, STRIP_CELLS};
use crate::kernel::Portable;
use crate::kernel::netlist::{Builder, Gate, Op, synthesise};
use crate::life::{Cell, Count, Rule, Transition};

/// The number of invocations in a workgroup. They share nothing, so a small workgroup makes the
/// best use of the registers.
pub const WORKGROUP: u64 = 64;
/// The number of counters that a piece's population is spread over.
pub const COUNTERS: u64 = 64;

/// A compute shader. It is also the key under which the compiled pipeline is cached.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kernel {
    Seams,
    Count,
    Gather,
    /// Applies each of `generations` in turn.
    Step {
        generations: Vec<Transition>,
        is_box: bool,
    },
}

impl Kernel {
    pub fn compile(
        &self,
        device: &wgpu::Device,
        bindings: &wgpu::BindGroupLayout,
    ) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(bindings)],
            ..Default::default()
        };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn source(&self) -> String {
        let constants = [
            ("HALO", HALO),
            ("STRIP_CELLS", STRIP_CELLS),
            ("COUNTERS", COUNTERS),
            ("WORKGROUP", WORKGROUP),
        ];
        let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n"));
        let own = match self {
            Self::Seams => include_str!("seams.wgsl").to_owned(),
            Self::Count => include_str!("count.wgsl").to_owned(),
            Self::Gather => include_str!("gather.wgsl").to_owned(),
            Self::Step { generations, is_box } => {
                rule_source(generations, *is_box) + include_str!("step.wgsl")
            }
        };
        constants.concat() + include_str!("common.wgsl") + &own
    }
}

/// The bindings of `common.wgsl`.
pub fn binding_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let [read, written] =
        [true, false].map(|read_only| wgpu::BufferBindingType::Storage { read_only });
    let kinds = [wgpu::BufferBindingType::Uniform, read, read, read, written, written, written];
    let entries = (0..).zip(kinds).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    });
    let entries = &Vec::from_iter(entries);
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

/// The part of `step.wgsl` that depends on the rule. The stages are written out one by one. In a
/// loop they would be kept in memory instead of registers, unless the driver chose to unroll it.
fn rule_source(generations: &[Transition], is_box: bool) -> String {
    let sees = |corner| match generations[0].weights().any(|(offset, _)| offset == corner) {
        true => "Strip(ALL)",
        false => "Strip()",
    };
    let phases = generations.iter().take(2).enumerate().map(|(phase, transition)| {
        format!("fn phase_{phase}(window: Window) -> Strip {{\n{}}}\n", circuit(transition))
    });
    let stages = (0..generations.len()).map(|stage| {
        format!(
            "window = window_of(stages[{stage}], row);
            stages[{stage}] = Stage(window.middle.cell, row);
            row = clip_to_box(phase_{}(window), y - {}, in_grid);\n",
            stage % 2,
            stage + 1
        )
    });
    format!(
        "const GENERATIONS = {}u;
        const IS_BOX = {is_box};
        const SEES_NW_SE = {};
        const SEES_NE_SW = {};
        {}
        fn take_generations(first: Strip, y: i32, in_grid: Strip) -> Strip {{
            var row = first;
            var window: Window;
            {}
            return row;
        }}\n",
        generations.len(),
        sees(Cell::new(1, 1)),
        sees(Cell::new(1, -1)),
        String::from_iter(phases),
        String::from_iter(stages),
    )
}

/// The body of a function from a `window` to its middle row's next state.
fn circuit(transition: &Transition) -> String {
    if *transition == Rule::life().phases(&Count::ZERO)[0] {
        return "return life(window);\n".to_owned();
    }
    // In a case, bit 0 is the cell and bits 1 to 4 are the digits of the window's sum.
    let neighbours = |case: usize| {
        let sum: usize =
            (1..).zip([1, 2, 2, 4]).map(|(bit, worth)| (case >> bit & 1) * worth).sum();
        let count = sum.checked_sub(case % 2)?;
        (count <= transition.neighbourhood().size()).then_some(count as u8)
    };
    let lives =
        |case: usize| neighbours(case).is_some_and(|count| transition.next(case % 2 == 1, count));
    let inputs = [0, 1, 2, 3, 4].map(|bit| Portable::from_fn(|case| case >> bit & 1 == 1));
    let possible = Portable::from_fn(|case| neighbours(case).is_some());
    let (builder, variables) = Builder::new(&inputs);
    let netlist = synthesise(&builder, &variables, Portable::from_fn(lives), possible);

    let inputs = ["window.middle.cell", "digits[0]", "digits[1]", "digits[2]", "digits[3]"];
    let gates = netlist.gates.iter().map(|&Gate { op, operands: [a, b] }| match op {
        Op::And => format!("s{a} & s{b}"),
        Op::AndNot => format!("s{a} & ~s{b}"),
        Op::Or => format!("s{a} | s{b}"),
        Op::Xor => format!("s{a} ^ s{b}"),
    });
    let signals = inputs.into_iter().map(String::from).chain(gates);
    let lines = signals.enumerate().map(|(signal, value)| format!("let s{signal} = {value};\n"));
    let result = inputs.len() + netlist.gates.len() - 1;
    format!("let digits = digits_of(window);\n{}return s{result};\n", String::from_iter(lines))
}

pub fn dispatch(
    compute: &mut wgpu::ComputePass<'_>,
    kernel: &wgpu::ComputePipeline,
    workgroups: u32,
) {
    compute.set_pipeline(kernel);
    compute.dispatch_workgroups(workgroups, 1, 1);
}
