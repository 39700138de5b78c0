// Each lane's tour is a column of `paths`, so that neighbouring lanes use different memory banks.

// A tour's last cities, whose orders one lane tries in turn.
const TAIL = 5u;

fn city(position: u32) -> u32 {
    return paths[position][lane()];
}

fn swap(first: u32, second: u32) {
    let moved = city(first);
    paths[first][lane()] = city(second);
    paths[second][lane()] = moved;
}

// The way from `first` to `last`, where the position after the end is city 0 again.
fn distance_along(first: u32, last: u32) -> u32 {
    var sum = 0u;
    var here = city(first);
    for (var position = first + 1u; position < last + 1u; position++) {
        let next = paths_at(position, lane());
        sum += distances[here * paths_rows() + next];
        here = next;
    }
    return sum;
}

// Zaks' order: before tour k, the last m cities are reversed, where m! is the first that does not divide k.
fn reverse_tail(k: u32) {
    let m = 2u + u32(k % 2u == 0u) + u32(k % 6u == 0u) + u32(k % 24u == 0u);
    for (var pair = 0u; pair < m / 2u; pair++) {
        swap(paths_rows() - m + pair, paths_rows() - 1u - pair);
    }
}

// City 0 always comes first, and the others take four bits each.
fn packed_tour(length: u32) -> Tour {
    var cities = vec2(0u);
    for (var position = 1u; position < paths_rows(); position++) {
        cities = vec2((cities.x << 4u) | (city(position) - 1u), (cities.y << 4u) | (cities.x >> 28u));
    }
    return Tour(cities.x, cities.y, length);
}
