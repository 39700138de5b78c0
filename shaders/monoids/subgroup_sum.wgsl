// A subgroup's sum of 32-bit numbers, for which GPUs have an instruction.

const TOTAL_IS_CHEAP = true;

fn crew_total(value: Acc) -> Acc {
    return subgroupAdd(value);
}
