// For gather and scatter, whose indices must lie inside the vector.

fn $is_inside(index: u32, len: u32, position: u32) -> bool {
    if index >= len {
        own_fault = BAD_INDEX;
        culprit = position;
    }
    return index < len;
}
