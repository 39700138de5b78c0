// Every lane has the same total, but a browser only believes that of a broadcast.

fn agreed(total: Acc) -> Acc {
    return from_lane(total, 0u);
}
