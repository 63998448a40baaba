//! Chooses the graphics adapter, and holds the connection to it that all steppers share.
//!
//! wgpu's calls do not return errors. An error goes to the thread's innermost error scope, and
//! panics if there is none. A lost device is reported only to a callback. [`Context::attempt`]
//! turns both into a `Result`.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, mpsc};
use std::time::Duration;

use pollster::block_on;
use wgpu::{BufferUsages, DeviceType, ErrorFilter};

use super::shader::{Kernel, binding_layout};
use crate::common::text::{printable, quoted};
use crate::common::threads::lock;
use crate::{Device, Error, ErrorKind, Result};

/// Systems reset a GPU whose dispatch takes a few seconds, so a piece is never larger than this.
const LARGEST_BINDING: u64 = 1 << 30;

pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Every kernel takes the bindings of `common.wgsl`.
    pub bindings: wgpu::BindGroupLayout,
    pipelines: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    /// Why the device was lost, once it has been.
    loss: Arc<OnceLock<String>>,
}

/// Holds a connection, and replaces it once it has been lost.
#[derive(Default)]
pub struct SharedContext(Mutex<Option<Arc<Context>>>);

impl SharedContext {
    pub fn get(&self) -> Result<Arc<Context>> {
        let mut held = lock(&self.0);
        match &*held {
            Some(context) if context.loss.get().is_none() => Ok(context.clone()),
            _ => Ok(held.insert(Context::open(LARGEST_BINDING)?).clone()),
        }
    }
}

impl Context {
    /// A new connection, on which no binding is larger than `binding_bytes` or the adapter's limit.
    pub fn open(binding_bytes: u64) -> Result<Arc<Self>> {
        let adapter = adapter()?;
        // A device gets the limits that it asks for, and the defaults are far below a GPU's own.
        let mut limits = adapter.limits();
        limits.max_storage_buffer_binding_size =
            binding_bytes.min(limits.max_storage_buffer_binding_size).min(limits.max_buffer_size);
        let request = wgpu::DeviceDescriptor {
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&request)).map_err(|error| {
            let name = quoted(&adapter.get_info().name);
            Error::unsupported(format!("gpu cannot open the adapter {name} ({error}); try tiles"))
        })?;
        let loss = Arc::new(OnceLock::new());
        let record = loss.clone();
        device.set_device_lost_callback(move |reason, message| {
            record.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        let bindings = scoped(&device, || binding_layout(&device))?;
        Ok(Arc::new(Self { device, queue, bindings, pipelines: Mutex::default(), loss }))
    }

    /// Runs calls to wgpu, and fails if any of them did.
    pub fn attempt<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        let outcome = scoped(&self.device, calls);
        self.loss.get().map_or(outcome, |reason| Err(lost(reason)))
    }

    /// Makes a buffer of zeros. Call this only inside [`Self::attempt`].
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let buffer = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&buffer)
    }

    /// Compiles `kernel`, unless it is in the cache.
    pub fn pipeline(&self, kernel: Kernel) -> Result<wgpu::ComputePipeline> {
        /// The cache is cleared at this size, so that a search through random rules does not keep
        /// every shader.
        const MAX_KEPT: usize = 256;
        let pipelines = || lock(&self.pipelines);
        if let Some(known) = pipelines().get(&kernel) {
            return Ok(known.clone());
        }
        let compiled = self.attempt(|| kernel.compile(&self.device, &self.bindings))?;
        let mut pipelines = pipelines();
        if pipelines.len() == MAX_KEPT {
            pipelines.clear();
        }
        Ok(pipelines.entry(kernel).or_insert(compiled).clone())
    }

    /// Queues commands. They run after all earlier ones, and after any `write_buffer` so far.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let submission = self.attempt(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        })?;
        match submission {
            Some(_) => Ok(()),
            // A device that is being lost tells its callback only once it is polled.
            None => self.wait().and(Err(self.lose("it refused further work"))),
        }
    }

    /// Waits for all that has been submitted. It needs no time-out: the system resets a GPU that
    /// hangs, and that ends the wait as a lost device.
    pub fn wait(&self) -> Result<()> {
        // `poll` panics if the device is lost while it waits, after telling the callback.
        let poll = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        match self.attempt(|| catch_unwind(poll))? {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => Err(self.lose(&error.to_string())),
            Err(_) => Err(self.lose("its driver failed")),
        }
    }

    /// Reads `size` bytes from the device. `record` must copy them into the buffer that it is
    /// given.
    pub fn read<T: bytemuck::Pod>(
        &self,
        size: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = self.attempt(|| self.buffer(size, usage))?;
        self.submit(|encoder| record(encoder, &buffer))?;
        let (sender, mapping) = mpsc::channel();
        self.attempt(|| {
            buffer.map_async(wgpu::MapMode::Read, .., move |it| drop(sender.send(it)))
        })?;
        // Whichever thread polls first runs the callback, so it may come just after our own wait.
        let mapped = loop {
            self.wait()?;
            match mapping.recv_timeout(Duration::from_millis(10)) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                outcome => break outcome.ok().and_then(Result::ok),
            }
        };
        let view = self.attempt(|| mapped.and_then(|()| buffer.get_mapped_range(..).ok()))?;
        let view = view.ok_or_else(|| self.lose("its memory cannot be read"))?;
        Ok(bytemuck::pod_collect_to_vec(&view[..]))
    }

    /// Marks the device as lost, because its memory can no longer be trusted.
    fn lose(&self, reason: &str) -> Error {
        lost(self.loss.get_or_init(|| reason.to_owned()))
    }
}

fn lost(reason: &str) -> Error {
    Error::limit(format!(
        "the GPU was lost, and the cells on it ({}); run again, or try tiles",
        printable(reason)
    ))
}

/// Runs `calls` inside wgpu's error scopes. A lack of memory is reported in preference to other
/// errors, because every use of a refused buffer then fails too.
fn scoped<T>(device: &wgpu::Device, calls: impl FnOnce() -> T) -> Result<T> {
    let [memory, internal, validation] =
        [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation]
            .map(|filter| device.push_error_scope(filter));
    let value = calls();
    let [validation, internal, memory] =
        [validation, internal, memory].map(|it| block_on(it.pop()));
    match (memory, internal.or(validation)) {
        (Some(_), _) => Err(Error::out_of_memory(
            "the GPU has too little memory for this grid; try a smaller one, or tiles",
        )),
        (_, Some(error)) => Err(Error::new(
            ErrorKind::Io(std::io::ErrorKind::Other),
            format!("the GPU's driver refused the work: {error}"),
        )),
        _ => Ok(value),
    }
}

/// The adapter, which is chosen once for the whole process.
fn adapter() -> Result<&'static wgpu::Adapter> {
    static ADAPTER: LazyLock<Result<wgpu::Adapter>> = LazyLock::new(choose_adapter);
    ADAPTER.as_ref().map_err(Error::clone)
}

pub fn device() -> Option<Device> {
    let info = adapter().ok()?.get_info();
    Some(Device { name: printable(&info.name), is_software: info.device_type == DeviceType::Cpu })
}

/// wgpu has a helper that obeys `WGPU_ADAPTER_NAME`, but it panics if no name matches.
fn choose_adapter() -> Result<wgpu::Adapter> {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
    settings.flags = wgpu::InstanceFlags::empty();
    // Past its budget, a driver may page to the host's memory and crawl, where it should refuse.
    settings.memory_budget_thresholds.for_resource_creation = Some(100);
    let adapters = match wgpu::Instance::enabled_backend_features() {
        backends if backends.is_empty() => Vec::new(),
        backends => block_on(wgpu::Instance::new(settings.with_env()).enumerate_adapters(backends)),
    };
    let names = Vec::from_iter(adapters.iter().map(|adapter| quoted(&adapter.get_info().name)));
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let is_wanted = |adapter: &wgpu::Adapter| {
        adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase())
    };
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    adapters.into_iter().filter(is_wanted).min_by_key(rank).ok_or_else(|| {
        Error::unsupported(match &names[..] {
            [] => {
                "gpu found no adapter; install a Vulkan, Metal or DX12 driver, or try tiles".into()
            }
            _ => format!(
                "gpu found no adapter named {}, as WGPU_ADAPTER_NAME asks; it found {}",
                quoted(&wanted),
                names.join(", ")
            ),
        })
    })
}
