// A crew's total, for any operator.

const TOTAL_IS_CHEAP = false;

fn crew_total(value: Acc) -> Acc {
    return crew_scan(value).total;
}
