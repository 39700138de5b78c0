# Helpers that install what the other scripts need, once. To be sourced.
# shellcheck shell=bash

cache=${XDG_CACHE_HOME:-$HOME/.cache}/wgpu-ragged

say() {
    echo "${0##*/}: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# once NAME COMMAND...: runs the command to fill $cache/NAME, unless it has done so before.
once() {
    local folder=$cache/$1
    shift
    mkdir -p "$cache"
    [ -e "$folder/.complete" ] && return
    say "setting up $folder"
    rm -rf "$folder"
    "$@" >&2
    touch "$folder/.complete"
}

# conda_forge NAME PACKAGE...: installs the packages in $cache/NAME.
conda_forge() {
    local name=$1
    shift
    [ -e "$cache/$name/.complete" ] || command -v micromamba >/dev/null || fail "install micromamba, which fetches $*"
    once "$name" micromamba create --yes --quiet --prefix "$cache/$name" --channel conda-forge "$@"
}

debian_packages() {
    command -v apt-get >/dev/null || fail "install your distribution's equivalent of $*"
    # No pipe: dpkg-query fails for a package that it has never seen.
    grep -qvx installed <<<"$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1)" || return 0
    say "installing the packages $*"
    as_root apt-get update -qq >&2
    as_root apt-get install -y -qq --no-install-recommends "$@" >&2
}

use_vulkan_driver() {
    local manifests
    manifests=$(IFS=:; echo "$*")
    export VK_DRIVER_FILES=$manifests VK_ICD_FILENAMES=$manifests XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$cache}
}

use_conda_lavapipe() {
    conda_forge lavapipe mesa-lavapipe libvulkan-loader
    # Only the loader goes on the library path: the other libraries there would replace the system's.
    mkdir -p "$cache/lavapipe/loader"
    ln -sf ../lib/libvulkan.so.1 "$cache/lavapipe/loader/"
    export LD_LIBRARY_PATH=$cache/lavapipe/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    use_vulkan_driver "$cache"/lavapipe/share/vulkan/icd.d/lvp_icd*.json
}

use_system_lavapipe() {
    compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null || debian_packages mesa-vulkan-drivers libvulkan1
    use_vulkan_driver /usr/share/vulkan/icd.d/lvp_icd*.json
}

use_rust_target() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1" >&2
}

# Puts wasm-bindgen's programs on the path, in the version that the lock file has.
use_wasm_bindgen() {
    local version
    version=$(cargo pkgid wasm-bindgen | sed 's/.*@//')
    CARGO_PROFILE_DEV_DEBUG=false once "wasm-bindgen-cli-$version" cargo install --quiet --locked --debug --no-default-features \
        --root "$cache/wasm-bindgen-cli-$version" --bin wasm-bindgen --bin wasm-bindgen-test-runner "wasm-bindgen-cli@$version"
    export PATH=$cache/wasm-bindgen-cli-$version/bin:$PATH
}
