# On a Mac, the suite on Metal. Elsewhere the library and its kernels can only be compiled.
# shellcheck shell=bash disable=SC2154

if [ "$(uname -s)" = Darwin ]; then
    program=$(test_program --test suite)
    WGPU_BACKEND=metal suite metal '\(metal' "$program" "$@"
else
    program=$(test_program --test translate)
    logged msl "$program" every_kernel_has_msl
    use_rust_target aarch64-apple-darwin
    logged cargo-check cargo check --quiet --lib --tests --target aarch64-apple-darwin
    echo "adapter: none. Metal was compiled and not run, which takes a Mac"
fi
