//! Scratch arrays for each thread, and appending to an arena.

use wgpu_ragged::{Gpu, Recorder, Result, Size, Snippet, wgsl};

use crate::common::{random_words, selected};
use crate::flat::{EMIT_FEW, emitted, few};
use crate::timing;

/// `arena.cu` has the same two loops.
const FILL_AND_SUM: Snippet = wgsl!(
    "for (var j = 0u; j < a_len(); j++) { a[j] = x ^ j; }
    var sum = 0u;
    for (var j = a_len(); j > 0u; j--) { sum = sum * 3u + a[j - 1u]; }
    sum"
);

/// The words that a thread needs, in WGSL and in Rust. Without WGSL, the host gives the size.
type Sizing = (Option<Snippet>, fn(u32) -> u32);

const SMALL: Sizing = (Some(wgsl!("4u * (2u + x % 25u)")), |x| 4 * (2 + x % 25));
const HEAVY_TAIL: Sizing =
    (Some(wgsl!("select(4u * (2u + x % 25u), x / 1000u % 16384u + 1u, x % 1000u == 0u)")), |x| {
        if x % 1000 == 0 { x / 1000 % 16384 + 1 } else { 4 * (2 + x % 25) }
    });

const SCRATCH_CASES: [(&str, Sizing, usize); 11] = [
    ("scratch/2-26/2^20", SMALL, 1 << 20),
    ("scratch/heavy-tail/2^20", HEAVY_TAIL, 1 << 20),
    ("scratch/2-26/1000", SMALL, 1000),
    ("scratch/2-26/10000000", SMALL, 10_000_000),
    ("scratch/0-7/2^20", (Some(wgsl!("x % 8u")), |x| x % 8), 1 << 20),
    ("scratch/0-399/2^20", (Some(wgsl!("x % 400u")), |x| x % 400), 1 << 20),
    ("scratch/0-2999/2^17", (Some(wgsl!("x % 3000u")), |x| x % 3000), 1 << 17),
    ("scratch/6/2^20", (None, |_| 6), 1 << 20),
    ("scratch/56/2^20", (None, |_| 56), 1 << 20),
    ("scratch/200/2^20", (None, |_| 200), 1 << 20),
    ("scratch/1000/2^17", (None, |_| 1000), 1 << 17),
];

const APPEND_EACH: Snippet = wgsl!(
    "let count = select(0u, (x >> 2u) % 6u, (x & 3u) == 0u); let start = found_alloc(count); for (var j = 0u; j < count; j++) { found[start + j] = x + j; }"
);

pub fn run(gpu: &Gpu) -> Result<()> {
    if gpu.capabilities().software {
        println!("# the arena is left out: its cases are sized to fill a GPU");
        return Ok(());
    }
    for (case, sizing, threads) in SCRATCH_CASES.into_iter().filter(|(case, ..)| selected(case)) {
        scratch(gpu, case, sizing, threads)?;
    }
    let appends = [("append/0-5/2^24", 1 << 24), ("append/0-5/3000001", 3_000_001), ("alloc/0-5/2^24", 1 << 24)];
    appends.into_iter().filter(|(case, _)| selected(case)).try_for_each(|(case, items)| append(gpu, case, items))
}

fn scratch(gpu: &Gpu, case: &str, (snippet, words_of): Sizing, threads: usize) -> Result<()> {
    let words = random_words(threads);
    let sum = |&x: &u32| (0..words_of(x)).rev().fold(0u32, |sum, j| sum.wrapping_mul(3).wrapping_add(x ^ j));
    let expected: Vec<u32> = words.iter().map(sum).collect();
    let (input, sums) = (gpu.upload(&words)?, gpu.with_capacity::<u32>(threads)?);
    let size = snippet.map_or(Size::Fixed(words_of(0) as usize), Size::OfItem);
    let call = |rec: &mut Recorder| rec.each(&input).scratch::<u32>("a", size.clone()).map_into(&sums, FILL_AND_SUM);
    timing::report_ours(gpu, case, call, || Ok(gpu.read(&sums)? == expected))
}

/// Each call resets the arena first. The `alloc` case asks for room from inside the user's code.
fn append(gpu: &Gpu, case: &str, items: usize) -> Result<()> {
    let words = random_words(items);
    let mut expected = emitted(&words, few);
    expected.sort_unstable();
    let (input, found) = (gpu.upload(&words)?, gpu.arena::<u32>(expected.len())?);
    let call = |rec: &mut Recorder| {
        rec.reset(&found)?;
        match case.starts_with("alloc") {
            true => rec.each(&input).arena("found", &found).for_each(APPEND_EACH),
            false => rec.each(&input).append(&found, EMIT_FEW),
        }
    };
    let is_right = || {
        let mut found = gpu.read(&found)?;
        found.sort_unstable();
        Ok(found == expected)
    };
    timing::report_ours(gpu, case, call, is_right)
}
