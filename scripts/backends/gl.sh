# OpenGL through EGL, on Mesa's llvmpipe.
# shellcheck shell=bash disable=SC2154

debian_packages libegl1 libegl-mesa0 libgl1-mesa-dri
program=$(test_program --test suite)
export WGPU_BACKEND=gl LIBGL_ALWAYS_SOFTWARE=1 XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$cache}
# All devices share one context, and wgpu panics if a thread waits long for it.
suite gl 'llvmpipe.*\(gl' "$program" --test-threads=1 "$@"
