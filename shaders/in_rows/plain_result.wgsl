// A row's result is its total.

fn row_result(total: Value, start: u32) -> Output {
    return total;
}
