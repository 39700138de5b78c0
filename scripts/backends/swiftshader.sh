# SwiftShader, the Vulkan driver that comes with Chromium. SWIFTSHADER_ICD can name its manifest.
# shellcheck shell=bash disable=SC2154

if [ -z "${SWIFTSHADER_ICD:-}" ]; then
    debian_packages chromium libvulkan1
    SWIFTSHADER_ICD=/usr/lib/chromium/vk_swiftshader_icd.json
fi
use_vulkan_driver "$SWIFTSHADER_ICD"
program=$(test_program --test suite)
WGPU_BACKEND=vulkan suite swiftshader 'SwiftShader.*vulkan' "$program" "$@"
