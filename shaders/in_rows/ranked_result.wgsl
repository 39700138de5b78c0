// Argmin and argmax give their place within the row.

fn row_result(total: Value, start: u32) -> Output {
    return Value(total.value, select(total.index - start, SATURATED, total.index == SATURATED));
}
