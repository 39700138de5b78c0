// The volume as a grid. A cell is named after its lowest corner, and corners past the end are clamped.

fn point_of(index: u32) -> vec3<u32> {
    return vec3(index % dims.x, index / dims.x % dims.y, index / dims.x / dims.y);
}

fn index_of(point: vec3<u32>) -> u32 {
    return point.x + dims.x * (point.y + dims.y * point.z);
}

fn byte_at(point: vec3<u32>) -> u32 {
    let index = index_of(min(point, dims - 1u));
    return extractBits(words[index / 4u], index % 4u * 8u, 8u);
}

fn is_inside(point: vec3<u32>) -> bool {
    return byte_at(point) < level;
}

fn along(axis: u32) -> vec3<u32> {
    return vec3<u32>(vec3(axis % 3u) == vec3(0u, 1u, 2u));
}

fn corner(number: u32) -> vec3<u32> {
    return (vec3(number) >> vec3(0u, 1u, 2u)) & vec3(1u);
}

fn is_active(cell: vec3<u32>) -> bool {
    var inside = 0u;
    for (var number = 0u; number < 8u; number++) {
        inside += u32(is_inside(cell + corner(number)));
    }
    return inside % 8u != 0u;
}

fn is_crossed(point: vec3<u32>, axis: u32) -> bool {
    return is_inside(point) != is_inside(point + along(axis));
}
