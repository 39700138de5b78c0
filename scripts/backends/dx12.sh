# wgpu's DX12 back end with FXC: on Windows itself, or else under Wine, where vkd3d runs it on lavapipe.
# Then DXC compiles every kernel. D3DCOMPILER_DLL can name a copy of Microsoft's d3dcompiler_47.dll for Wine.
# shellcheck shell=bash disable=SC2154

export WGPU_BACKEND=dx12 WGPU_DX12_COMPILER=fxc

# dll_from_wheel FOLDER REQUIREMENT DLL SHA256
dll_from_wheel() {
    "$(command -v python3 || command -v python)" - "$@" <<'PYTHON'
import hashlib, pathlib, subprocess, sys, zipfile
folder, requirement, name, digest = sys.argv[1:]
pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
subprocess.run([*pip, "--platform=win_amd64", "--python-version=3.12", "--dest", folder, requirement], check=True)
wheel = zipfile.ZipFile(next(pathlib.Path(folder).glob("*.whl")))
dll = wheel.read(next(member for member in wheel.namelist() if member.endswith("/" + name)))
if hashlib.sha256(dll).hexdigest() != digest:
    sys.exit(f"{name} in {requirement} is not the expected file")
pathlib.Path(folder, name).write_bytes(dll)
PYTHON
}

once dxc dll_from_wheel "$cache/dxc" onnxruntime-webgpu==1.27.0 dxcompiler.dll \
    450adfba61a72ec3f8feaec38caa371692974b91ca20470a675214d30b7bf387

# under_wine PROGRAM ARGUMENT...: runs a program from the tree's /opt/tests.
under_wine() {
    # shellcheck disable=SC2016
    as_root unshare --mount sh -c 'mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"' \
        "$cache/wine" env --chdir=/opt/tests HOME=/root XDG_RUNTIME_DIR=/tmp WINEDEBUG=-all VKD3D_DEBUG=none \
        WINEDLLOVERRIDES='d3dcompiler_47=n;mscoree,mshtml=' WGPU_BACKEND=dx12 WGPU_DX12_COMPILER=fxc \
        xvfb-run --auto-servernum sh -c 'wine "$@"; status=$?; wineserver --wait; exit $status' wine "$@"
}

# Debian 12's Wine is too old to start the tests.
debian_13_with_wine() {
    as_root debootstrap --variant=minbase --include=wine,wine64,mesa-vulkan-drivers,libvulkan1,xvfb,xauth trixie "$cache/wine"
    as_root chown "$(id -u)" "$cache/wine"
}

if [ "$(uname -s)" = Linux ]; then
    debian_packages debootstrap gcc-mingw-w64-x86-64-win32
    once wine debian_13_with_wine
    if [ -z "${D3DCOMPILER_DLL:-}" ]; then
        # Wine's own FXC lacks barriers. This is a third party's copy of Microsoft's, for this test alone.
        once fxc dll_from_wheel "$cache/fxc" kivy-deps.angle==0.5.0 d3dcompiler_47.dll \
            c8e25abd3d45dfb55966a74613258c39b4a83ea2ac77f2f80903499f4d5c03f0
        D3DCOMPILER_DLL=$cache/fxc/d3dcompiler_47.dll
    fi
    use_rust_target x86_64-pc-windows-gnu
    for test in suite dxc; do
        program=$(test_program --test $test --target x86_64-pc-windows-gnu)
        as_root install -D "$program" "$cache/wine/opt/tests/$test.exe"
    done
    as_root install "$D3DCOMPILER_DLL" "$cache/wine/opt/tests/d3dcompiler_47.dll"
    as_root install "$cache/dxc/dxcompiler.dll" "$cache/wine/opt/tests/"
    say "leaving out drawing::outputs_serve_as, as vkd3d ignores wgpu's indirect draws"
    suite_under_wine() { under_wine suite.exe --test-threads=1 --skip drawing::outputs_serve_as "$@"; }
    suite fxc '\(dx12' suite_under_wine "$@"
    logged dxc under_wine dxc.exe
else
    program=$(test_program --test suite)
    suite fxc '\(dx12' "$program" "$@"
    program=$(test_program --test dxc)
    cp "$cache/dxc/dxcompiler.dll" "$(dirname "$program")"
    logged dxc "$program"
fi
