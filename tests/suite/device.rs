//! The device under test. `scripts/test-backend` lowers its limits with `RAGGED_TEST_DEVICE`.

#[cfg(not(target_family = "wasm"))]
pub use pollster::test as gpu_test;
#[cfg(target_family = "wasm")]
pub use wasm_bindgen_test::wasm_bindgen_test as gpu_test;
use wgpu::{Features, Limits};
use wgpu_ragged::{Gpu, wgpu};

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

async fn open() -> Gpu {
    let kind = std::env::var("RAGGED_TEST_DEVICE").unwrap_or("full".into());
    let gpu = Gpu::open(|device| match kind.as_str() {
        "full" => {}
        "default" => device.required_limits = Limits::default(),
        "downlevel" => device.required_limits = Limits::downlevel_defaults(),
        "128-lanes" => {
            device.required_limits = Limits {
                max_compute_invocations_per_workgroup: 128,
                max_compute_workgroup_size_x: 128,
                ..Limits::default()
            }
        }
        "no-subgroups" => device.required_features.remove(Features::SUBGROUP | Features::SUBGROUP_BARRIER),
        _ => panic!("RAGGED_TEST_DEVICE cannot be {kind}"),
    });
    gpu.await.unwrap()
}

/// The device that all tests share, with fresh caches.
#[cfg(not(target_family = "wasm"))]
pub async fn gpu() -> Gpu {
    static SHARED: std::sync::OnceLock<Gpu> = std::sync::OnceLock::new();
    let gpu = SHARED.get_or_init(|| pollster::block_on(open()));
    Gpu::from_device(gpu.device(), gpu.queue())
}

/// A browser runs one test at a time, and each can have a device.
#[cfg(target_family = "wasm")]
pub async fn gpu() -> Gpu {
    open().await
}

pub async fn gpu_with_limits(limits: Limits) -> Gpu {
    Gpu::open(|device| device.required_limits = limits).await.unwrap()
}

/// `scripts/test-backend` reads this line to see that the back end that it set up is the one that ran.
#[gpu_test]
async fn names_itself() {
    let gpu = gpu().await;
    let (capabilities, buffers) = (gpu.capabilities(), gpu.device().limits().max_storage_buffers_per_shader_stage);
    let subgroups = capabilities.subgroup_widths.map_or("no".into(), |(fewest, most)| format!("{fewest}-{most}"));
    let line = format!("adapter: {gpu}; {subgroups} subgroups; {} lanes; {buffers} buffers", capabilities.max_lanes);
    #[cfg(target_family = "wasm")]
    wasm_bindgen_test::console_log!("{line}");
    #[cfg(not(target_family = "wasm"))]
    println!("{line}");
    assert!(line.contains(gpu.device().adapter_info().backend.to_str()));
}
