//! Every kernel in every variant, through naga's writers for Metal and DX12. This compiles, and runs nothing.

mod kernels;

use kernels::{hlsl_of, shaders, with_overrides};
use wgpu_ragged::naga::back::msl;

#[test]
fn every_kernel_has_msl() {
    for shader in shaders() {
        let (module, info) = with_overrides(&shader);
        let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
        let written = msl::write_string(&module, &info, &options, &Default::default());
        let (text, translation) = written.unwrap_or_else(|error| panic!("{}: {error}", shader.label));
        assert!(translation.entry_point_names.iter().all(|name| name.is_ok()), "{}", shader.label);
        assert_eq!(text.matches("kernel void").count(), module.entry_points.len(), "{}", shader.label);
    }
}

#[test]
fn every_kernel_has_hlsl() {
    for shader in shaders() {
        let (text, entry_points) = hlsl_of(&shader);
        assert_eq!(text.matches("[numthreads(").count(), entry_points.len(), "{}", shader.label);
    }
}
