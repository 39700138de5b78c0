# The suite as wasm, in headless Chromium on WebGPU. CHROMEDRIVER can name a driver for another Chrome.
# shellcheck shell=bash disable=SC2154

if [ -z "${CHROMEDRIVER:-}" ]; then
    command -v chromedriver >/dev/null || debian_packages chromium chromium-driver
    CHROMEDRIVER=$(command -v chromedriver)
fi
use_wasm_bindgen
use_rust_target wasm32-unknown-unknown
wasm=$(CARGO_PROFILE_DEV_DEBUG=false test_program --test suite --target wasm32-unknown-unknown)

flags='"--enable-unsafe-webgpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"'
echo "{ \"goog:chromeOptions\": { \"args\": [$flags] } }" >"$logs/webdriver.json"
export CHROMEDRIVER WASM_BINDGEN_TEST_WEBDRIVER_JSON=$logs/webdriver.json WASM_BINDGEN_TEST_TIMEOUT=3600
in_chromium() {
    wasm-bindgen-test-runner "$wasm" "$@"
}

# The runner takes one filter, and starting a browser for each is slow. So the other tests are skipped by name.
skips=()
if [ $# -gt 0 ]; then
    for name in $(in_chromium --list | sed -n 's/: test$//p' | grep -vF "$(printf '%s\n' "$@")"); do
        skips+=(--skip "$name")
    done
fi
suite web '\(webgpu' in_chromium "${skips[@]}"
