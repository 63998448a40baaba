//! Turns a netlist into the instructions for one batch.
//!
//! The gates are repeated for each output. A gate that an earlier output has computed is not
//! repeated, so adjacent windows share the sums of their rows.
//!
//! Registers are then handed out in one pass. When none is free, the value that is needed last
//! leaves its register, which is Belady's rule for caches. It is *spilled* to the scratch array,
//! unless it is in memory already.

use ahash::AHashMap;

use super::{Address, Input, Shift, Wiring};
use crate::kernel::netlist::Op;

/// The arrays that come after the three of inputs.
pub const OUTPUTS: usize = 3;
pub const SCRATCH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Shift(Shift),
    Binary(Op),
    /// Bit `4a + 2b + c` of this table is the result.
    Ternary(u8),
}

/// A gate. If it has fewer than three operands, some are repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub function: Function,
    pub operands: [usize; 3],
}

type Register = usize;

/// The result of a ternary gate replaces `a`.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Load(Register, Address),
    Store(Register, Address),
    Copy { to: Register, from: Register },
    Shift { shift: Shift, to: Register, from: Register },
    Binary { op: Op, to: Register, a: Register, b: Register },
    Ternary { table: u8, a: Register, b: Register, c: Register },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Input(Address),
    Gate(Step),
}

/// One output of a batch, while it is being added.
struct Output<'a> {
    index: usize,
    inputs: &'a [Input],
    steps: &'a [Step],
    /// The number of each signal that has been added.
    known: Vec<Option<usize>>,
}

/// The values of a batch, each after those that it reads.
#[derive(Default)]
struct Batch {
    values: Vec<Value>,
    numbers: AHashMap<Value, usize>,
}

impl Batch {
    fn number(&mut self, value: Value) -> usize {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }

    /// Adds what an `output` needs of `signal`, depth first, so that few values are alive at once.
    fn add(&mut self, output: &mut Output, signal: usize) -> usize {
        if let Some(number) = output.known[signal] {
            return number;
        }
        let value = match output.inputs.get(signal) {
            Some(&Input { at, shift }) => {
                let read = Value::Input(Address { index: at.index + output.index, ..at });
                shift.map_or(read, |shift| {
                    let operands = [self.number(read); 3];
                    Value::Gate(Step { function: Function::Shift(shift), operands })
                })
            }
            None => {
                let mut step = output.steps[signal - output.inputs.len()];
                step.operands = step.operands.map(|operand| self.add(output, operand));
                if let Function::Binary(op) = step.function {
                    let [a, b, _] = step.operands;
                    step.operands = if op == Op::AndNot || a < b { [a, b, a] } else { [b, a, b] };
                }
                Value::Gate(step)
            }
        };
        *output.known[signal].insert(self.number(value))
    }

    /// The gates with their numbers, in the order in which they will run.
    ///
    /// Depth first, most gates would wait for the one before. So each round takes a few gates that do
    /// not depend on each other, from among the next few. Looking further would need more registers.
    fn order(&self) -> Vec<(usize, Step)> {
        const ROUND: usize = 3;
        const LOOK_AHEAD: usize = 12;
        let mut waiting = Vec::from_iter(self.values.iter().enumerate().filter_map(
            |(number, value)| match *value {
                Value::Gate(step) => Some((number, step)),
                Value::Input(_) => None,
            },
        ));
        let mut is_ready =
            Vec::from_iter(self.values.iter().map(|it| matches!(it, Value::Input(_))));
        let mut order = Vec::new();
        while !waiting.is_empty() {
            let (first, end) = (order.len(), LOOK_AHEAD.min(waiting.len()));
            let can_start =
                |(_, step): &mut (usize, Step)| step.operands.iter().all(|&it| is_ready[it]);
            order.extend(waiting.extract_if(..end, can_start).take(ROUND));
            order[first..].iter().for_each(|&(number, _)| is_ready[number] = true);
        }
        order
    }
}

/// The instructions that compute the last of `steps` for each output of a batch.
pub fn schedule(steps: &[Step], wiring: &Wiring, registers: usize) -> Vec<Instruction> {
    let mut batch = Batch::default();
    let outputs = Vec::from_iter((0..wiring.batch).map(|index| {
        let inputs = &wiring.inputs[index % 2];
        let signals = inputs.len() + steps.len();
        batch.add(&mut Output { index, inputs, steps, known: vec![None; signals] }, signals - 1)
    }));

    let order = batch.order();
    let mut machine = Machine::new(&batch.values, &order, registers);
    for (time, &(number, step)) in order.iter().enumerate() {
        let register = machine.compute(time, number, step);
        for index in (0..wiring.batch).filter(|&index| outputs[index] == number) {
            machine.code.push(Instruction::Store(register, Address { array: OUTPUTS, index }));
        }
    }
    machine.code
}

struct Machine {
    code: Vec<Instruction>,
    /// The value in each register.
    held: Vec<Option<usize>>,
    /// For each value, where it is in memory, and when it will yet be read, latest first.
    homes: Vec<Option<Address>>,
    readers: Vec<Vec<usize>>,
    /// The value that each element of the scratch array was last given.
    spilled: Vec<usize>,
}

impl Machine {
    fn new(values: &[Value], order: &[(usize, Step)], registers: usize) -> Self {
        let home = |value: &Value| if let Value::Input(at) = *value { Some(at) } else { None };
        let (homes, mut readers) =
            (values.iter().map(home).collect(), vec![Vec::new(); values.len()]);
        for (time, (_, step)) in order.iter().enumerate().rev() {
            step.operands.iter().for_each(|&operand| readers[operand].push(time));
        }
        Self { code: Vec::new(), held: vec![None; registers], homes, readers, spilled: Vec::new() }
    }

    /// Adds the instructions for gate `number`, which runs at `time`. Returns the register of its
    /// result.
    fn compute(
        &mut self,
        time: usize,
        number: usize,
        Step { function, operands }: Step,
    ) -> Register {
        // An operand is not evicted by the next one, because no value is needed sooner.
        let mut registers = operands.map(|operand| self.fetch(operand));
        let is_spent = operands.map(|operand| self.readers[operand][0] == time);
        let spent = is_spent.iter().position(|&it| it);
        let to = spent.map_or_else(|| self.free_register(), |position| registers[position]);
        operands.iter().for_each(|&operand| _ = self.readers[operand].pop());
        self.held[to] = Some(number);
        match function {
            Function::Shift(shift) => {
                self.code.push(Instruction::Shift { shift, to, from: registers[0] })
            }
            Function::Binary(op) => {
                self.code.push(Instruction::Binary { op, to, a: registers[0], b: registers[1] });
            }
            Function::Ternary(table) => {
                if spent.is_none() {
                    self.code.push(Instruction::Copy { to, from: registers[0] });
                }
                registers.swap(0, spent.unwrap_or(0));
                let table = with_first_swapped(table, spent.unwrap_or(0));
                self.code.push(Instruction::Ternary {
                    table,
                    a: to,
                    b: registers[1],
                    c: registers[2],
                });
            }
        }
        to
    }

    /// The register that holds `value`, which is loaded if necessary.
    fn fetch(&mut self, value: usize) -> Register {
        self.held.iter().position(|&held| held == Some(value)).unwrap_or_else(|| {
            let register = self.free_register();
            let home = self.homes[value].expect("a value is spilled before it is evicted");
            self.code.push(Instruction::Load(register, home));
            self.held[register] = Some(value);
            register
        })
    }

    fn free_register(&mut self) -> Register {
        let next_reader = |held: Option<usize>| self.readers[held?].last().copied();
        let registers = 0..self.held.len();
        let register = registers.max_by_key(|&it| next_reader(self.held[it]).unwrap_or(usize::MAX));
        let register = register.expect("there are registers");
        let evicted = self.held[register].take().filter(|&value| !self.readers[value].is_empty());
        if let Some(value) = evicted.filter(|&value| self.homes[value].is_none()) {
            let unused = self.spilled.iter().position(|&it| self.readers[it].is_empty());
            let index = unused.unwrap_or(self.spilled.len());
            self.spilled.resize(self.spilled.len().max(index + 1), value);
            self.spilled[index] = value;
            let home = *self.homes[value].insert(Address { array: SCRATCH, index });
            self.code.push(Instruction::Store(register, home));
        }
        register
    }
}

/// The table of a ternary gate whose first operand has changed places with the one at `position`.
fn with_first_swapped(table: u8, position: usize) -> u8 {
    let swapped = |case: usize| {
        let mut bits = [case >> 2 & 1, case >> 1 & 1, case & 1];
        bits.swap(0, position);
        4 * bits[0] + 2 * bits[1] + bits[2]
    };
    (0..8).map(|case| (table >> swapped(case) & 1) << case).sum()
}
