// Every lane has the same total already.

fn agreed(total: Acc) -> Acc {
    return total;
}
