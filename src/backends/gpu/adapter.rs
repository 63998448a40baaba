//! Chooses the adapter.

use std::sync::LazyLock;

use pollster::block_on;
use wgpu::DeviceType;

use crate::backends::Device;
use crate::common::error::{Error, Result};
use crate::common::text::{printable, quoted};

/// The same one for as long as the process runs.
pub fn adapter() -> Result<&'static wgpu::Adapter> {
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
