//! A program of its own, because it changes the environment.

use wgpu_ragged::{Error, Gpu};

#[test]
fn no_adapter_says_what_to_install() {
    // SAFETY: this is the program's only test, so no other thread reads the environment.
    unsafe { std::env::set_var("WGPU_BACKEND", "noop") };
    let error = pollster::block_on(Gpu::new()).unwrap_err();
    assert!(matches!(error, Error::NoAdapter { .. }) && error.to_string().contains("Install"), "{error}");
}
