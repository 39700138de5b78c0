//! Compiles each kernel's HLSL with DXC, and runs nothing.
#![cfg(windows)]

mod kernels;

use windows::Win32::Graphics::Direct3D::Dxc::{
    CLSID_DxcCompiler, DXC_CP_UTF8, DxcBuffer, DxcCreateInstance, IDxcCompiler3, IDxcResult,
};
use windows::core::{HSTRING, PCWSTR};

/// The compiled container, or DXC's messages.
fn compile(hlsl: &str, entry_point: &str) -> windows::core::Result<Result<Vec<u8>, String>> {
    let arguments = ["-E", entry_point, "-T", "cs_6_0", "-HV", "2018", "-no-warnings"].map(HSTRING::from);
    let source = DxcBuffer { Ptr: hlsl.as_ptr().cast(), Size: hlsl.len(), Encoding: DXC_CP_UTF8.0 };
    // SAFETY: the source and the arguments outlive the call, and each blob outlives the copy of its bytes.
    unsafe {
        let compiler: IDxcCompiler3 = DxcCreateInstance(&CLSID_DxcCompiler)?;
        let result: IDxcResult =
            compiler.Compile(&source, Some(&arguments.each_ref().map(|text| PCWSTR(text.as_ptr()))), None)?;
        let compiled = result.GetStatus()?.is_ok();
        let blob = if compiled { result.GetResult()? } else { result.GetErrorBuffer()?.into() };
        let bytes = std::slice::from_raw_parts(blob.GetBufferPointer().cast::<u8>(), blob.GetBufferSize());
        Ok(if compiled { Ok(bytes.to_vec()) } else { Err(String::from_utf8_lossy(bytes).into_owned()) })
    }
}

#[test]
fn dxc_compiles_every_kernel() {
    assert!(compile("nonsense", "main").unwrap().is_err());
    for shader in kernels::shaders() {
        let (text, entry_points) = kernels::hlsl_of(&shader);
        for entry_point in entry_points {
            let container =
                compile(&text, &entry_point).unwrap().unwrap_or_else(|error| panic!("{}: {error}", shader.label));
            assert!(container.starts_with(b"DXBC"), "{}", shader.label);
        }
    }
}
