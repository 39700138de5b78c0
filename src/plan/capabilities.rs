//! What the planner knows of a device.

/// The limits and traits of a device that decide a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capabilities {
    /// The fewest and the most lanes in a subgroup, if the device has subgroups.
    pub subgroup_widths: Option<(u32, u32)>,
    /// Whether a subgroup can wait for its own lanes alone.
    pub subgroup_barriers: bool,
    /// Whether subgroups and the look-back are known to be right here, and so are chosen by default.
    pub trusted: bool,
    /// Whether workgroups are known to start in the order of their numbers. Only speed depends on it.
    pub starts_in_order: bool,
    /// Whether the device is a CPU, where compiling an unrolled kernel costs more than it saves.
    pub software: bool,
    /// Whether the driver ends a thread's loops after 65,535 turns in all, as Mesa's llvmpipe did before 25.
    pub caps_loops: bool,
    /// The most threads in a workgroup.
    pub max_lanes: u32,
    /// The bytes of workgroup memory.
    pub workgroup_bytes: u32,
    /// The most variables in workgroup memory.
    pub workgroup_variables: u32,
    /// The most bytes in one storage binding.
    pub binding_bytes: u64,
}

const NVIDIA: u32 = 0x10de;
/// PCI vendors whose Vulkan drivers take the fast path: NVIDIA, AMD, Intel and Mesa.
const DESKTOP_VENDORS: [u32; 4] = [NVIDIA, 0x1002, 0x8086, 0x10005];

/// The major version in a text such as `4.5 (Core Profile) Mesa 22.3.6`.
fn mesa_version(driver_info: &str) -> Option<u32> {
    driver_info.split_once("Mesa ")?.1.split_once('.')?.0.parse().ok()
}

impl Capabilities {
    /// Reads them from a device, whose limits may be lower than its adapter's.
    pub fn of(device: &wgpu::Device) -> Self {
        let (info, limits) = (device.adapter_info(), device.limits());
        let has_subgroups = device.features().contains(wgpu::Features::SUBGROUP);
        Self {
            subgroup_widths: has_subgroups.then_some((info.subgroup_min_size, info.subgroup_max_size)),
            subgroup_barriers: device.features().contains(wgpu::Features::SUBGROUP_BARRIER),
            trusted: info.backend == wgpu::Backend::Vulkan && DESKTOP_VENDORS.contains(&info.vendor),
            starts_in_order: info.vendor == NVIDIA,
            software: info.device_type == wgpu::DeviceType::Cpu,
            caps_loops: info.name.contains("llvmpipe")
                && mesa_version(&info.driver_info).is_none_or(|major| major < 25),
            max_lanes: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            // Metal is reported to refuse 32 (wgpu issue 9465).
            workgroup_variables: if info.backend == wgpu::Backend::Metal { 31 } else { u32::MAX },
            // Whole `vec4`s, as buffers are padded to them.
            binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / 16 * 16,
        }
    }
}
