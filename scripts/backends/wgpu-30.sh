# shellcheck shell=bash
# The suite on wgpu 30, and the tests of the optional features, on the machine's driver or on lavapipe.

features=(--no-default-features --features "wgpu-30,backends")
logged suite scripts/with-gpu cargo test --quiet "${features[@]}" --test suite -- "$@"
logged features scripts/with-gpu cargo test --quiet "${features[@]}" --test features
