# lavapipe, under the validation layers: at three subgroup widths, under low limits, and in Debian's old version.
# shellcheck shell=bash disable=SC2154

program=$(test_program --test suite)
export WGPU_BACKEND=vulkan

# One run takes the whole suite. The others take the cases that depend on widths and limits.
core=(_tile_boundary carries::stalled operations::emit_mixes teams::calls::scans)
old_driver=(drivers:: "${core[@]}")
# Only at 16 lanes are subgroups wide enough for the sort to use them.
widest=(sorting::the_sort_is_stable "${core[@]}")
[ $# -eq 0 ] || core=("$@") old_driver=("$@") widest=("$@")

# On Debian 12 this is Mesa 22.3, which cuts long loops short.
(
    use_system_lavapipe
    suite system-lavapipe 'llvmpipe.*vulkan' "$program" "${old_driver[@]}"
)

use_conda_lavapipe
conda_forge layers vulkan-validation-layers
export VK_LAYER_PATH=$cache/layers/share/vulkan/explicit_layer.d
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG
export VK_KHRONOS_VALIDATION_REPORT_FLAGS=error,warn,info
# naga gives every array and struct a layout, which this rule forbids in workgroup memory. wgpu mutes it too (its issue 7696).
export VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER=VUID-StandaloneSpirv-None-10684
# naga's `subgroupBarrier` names no kind of memory. See docs/backends.md.
VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER+=,VUID-StandaloneSpirv-MemorySemantics-10870
ln -sf "$cache/layers/lib/libVkLayer_khronos_validation.so" "$cache/lavapipe/loader/"

# validated NAME WIDTH DEVICE ADAPTER_PATTERN FILTER...
validated() {
    local messages=$logs/$1.layers
    # Mesa's cache does not tell widths apart.
    LP_NATIVE_VECTOR_WIDTH=$(($2 * 32)) MESA_SHADER_CACHE_DIR=$cache/mesa-$2 RAGGED_TEST_DEVICE=$3 \
        VK_KHRONOS_VALIDATION_LOG_FILENAME=$messages suite "$1" "llvmpipe.*vulkan.*$4" "$program" "${@:5}"
    if ! grep -qs 'Validation Layer Active' "$messages"; then
        refuse "$1" "the validation layers were not on"
    elif grep -E 'Validation (Error|Warning)' "$messages" | head -n 5 | grep .; then
        refuse "$1" "the validation layers complained; see $messages"
    fi
}

validated width-8 8 full '8-8 subgroups' "$@"
validated width-4 4 full '4-4 subgroups' "${core[@]}"
validated width-16 16 full '16-16 subgroups' "${widest[@]}"
validated default-limits 8 default '256 lanes; 8 buffers' "${core[@]}"
validated downlevel-limits 8 downlevel '256 lanes; 4 buffers' "${core[@]}"
validated 128-lanes 8 128-lanes '128 lanes' "${core[@]}"
validated no-subgroups 8 no-subgroups 'no subgroups' "${core[@]}"
