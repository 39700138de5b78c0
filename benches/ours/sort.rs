//! The radix sort.

use wgpu_ragged::{Gpu, Order, Recorder, Result};

use crate::common::{random_words, selected, sorting_order};
use crate::timing;

/// Name, length, and what is done to each random key.
type Input = (&'static str, usize, fn(usize, u32) -> u32);

const INPUTS: [Input; 7] = [
    ("1000", 1000, |_, key| key),
    ("2^16", 1 << 16, |_, key| key),
    ("2^20", 1 << 20, |_, key| key),
    ("2^24", 1 << 24, |_, key| key),
    ("50000003", 50_000_003, |_, key| key),
    ("equal/2^24", 1 << 24, |_, _| 7),
    ("sorted/2^24", 1 << 24, |index, _| index as u32),
];

pub fn run(gpu: &Gpu) -> Result<()> {
    let largest = if gpu.capabilities().software { 1 << 16 } else { gpu.capabilities().binding_bytes as usize / 4 };
    for (size, len, shape) in INPUTS {
        let [keys_case, pairs_case] = ["keys", "pairs"].map(|job| format!("sort/{job}/{size}"));
        if !selected(&keys_case) && !selected(&pairs_case) {
            continue;
        } else if len > largest {
            println!("# sorting {size} is left out: it is too large for this device");
            continue;
        }
        let words: Vec<u32> = random_words(len).into_iter().enumerate().map(|(index, key)| shape(index, key)).collect();
        let (order, keys, indices) =
            (sorting_order(&words), gpu.upload(&words)?, gpu.upload(&Vec::from_iter(0..len as u32))?);
        let (sorted, moved) = (gpu.with_capacity(len)?, gpu.with_capacity(len)?);
        let is_sorted = || Ok(gpu.read(&sorted)?.into_iter().eq(order.iter().map(|&index| words[index as usize])));
        if selected(&keys_case) {
            timing::report_ours(gpu, &keys_case, |rec| rec.sort_into(&sorted, &keys, Order::ascending()), is_sorted)?;
        }
        if selected(&pairs_case) {
            let call = |rec: &mut Recorder| rec.sort_pairs_into((&sorted, &moved), &keys, &indices, Order::ascending());
            timing::report_ours(gpu, &pairs_case, call, || Ok(is_sorted()? && gpu.read(&moved)? == order))?;
        }
    }
    Ok(())
}
