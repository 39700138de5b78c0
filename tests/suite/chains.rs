//! Random chains of operations against a CPU model. `RAGGED_CHAINS=FIRST..END` picks the seeds.

use fastrand::Rng;
use wgpu_ragged::plan::{Carry, Force};
use wgpu_ragged::{Error, Gpu, GpuVec, Monoid, Order, Ragged, Recorder, Result, wgsl};

use crate::support::*;

const STEPS_IN_CHAIN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    /// Outputs may start too small, and grow.
    Run,
    Record,
    /// The chain is right, or ends in a lack of room that can be forgotten.
    RecordWithLittleRoom,
}

struct Chain {
    gpu: Gpu,
    random: Rng,
    may_lack_room: bool,
    may_work_in_place: bool,
    vector: GpuVec<u32>,
    model: Vec<u32>,
}

/// Brings the model up to date, and gives the vector that is to match it.
type Step = fn(&mut Chain, &mut Recorder) -> Result<GpuVec<u32>>;

/// Those that need at most four storage buffers come first.
const STEPS: [(&str, Step); 21] = [
    ("map", Chain::map),
    ("scan", Chain::scan),
    ("filter", Chain::filter),
    ("partition", Chain::partition),
    ("emit", Chain::emit),
    ("append", Chain::append),
    ("sort", Chain::sort),
    ("scratch", Chain::scratch),
    ("subtract the total", Chain::subtract_total),
    ("row reduce", Chain::row_reduce),
    ("unique", Chain::unique),
    ("run lengths", Chain::run_lengths),
    ("row scan", Chain::row_scan),
    ("row filter", Chain::row_filter),
    ("row sort", Chain::row_sort),
    ("pair sort", Chain::pair_sort),
    ("allocate rows", Chain::allocate_rows),
    ("take rows", Chain::take_rows),
    ("expand", Chain::expand),
    ("team sums", Chain::team_sums),
    ("loop", Chain::halve_until_small),
];
const DOWNLEVEL_STEPS: usize = 11;

/// Any magnitude, and often at or beside a power of two.
fn size(random: &mut Rng, most_bits: u32) -> usize {
    let power = 1usize << random.u32(0..=most_bits);
    if random.bool() { power - 1 + random.usize(0..3) } else { random.usize(0..=power) }
}

impl Chain {
    /// A capacity for what the model holds now.
    fn room(&mut self) -> usize {
        let needed = self.model.len();
        let too_little = if self.may_lack_room { self.random.usize(0..=needed) } else { needed };
        [needed, too_little, needed + size(&mut self.random, 14)][self.random.usize(0..3)]
    }

    fn output(&mut self) -> GpuVec<u32> {
        let room = self.room();
        poisoned(&self.gpu, &[], room)
    }

    fn output_or_input(&mut self) -> GpuVec<u32> {
        if self.may_work_in_place && self.random.bool() { self.vector.clone() } else { self.output() }
    }

    /// Cuts the vector and the model into rows, which mostly have one magnitude.
    fn rows(&mut self) -> Result<(Ragged<u32>, Vec<Vec<u32>>)> {
        let (mut offsets, usual_bits) = (vec![0], self.random.u32(0..12));
        let same_len = (self.random.u32(0..3) == 0).then(|| size(&mut self.random, usual_bits) + 1);
        while let Some(start) = offsets.last().map(|start| *start as usize).filter(|start| *start < self.model.len()) {
            let bits = if self.random.u32(0..200) == 0 { 16 } else { usual_bits };
            let len = same_len.unwrap_or_else(|| size(&mut self.random, bits));
            offsets.push(self.model.len().min(start + len) as u32);
        }
        let rows = offsets.array_windows().map(|&[start, end]| self.model[start as usize..end as usize].to_vec());
        Ok((Ragged::from_offsets(&self.gpu.upload(&offsets)?, &self.vector), rows.collect()))
    }

    fn map(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model = self.model.iter().zip(0..).map(|(x, i)| x.wrapping_mul(747_796_405) ^ i).collect();
        let output = self.output_or_input();
        rec.each(&self.vector).map_into(&output, wgsl!("(x * 747796405u) ^ i")).map(|()| output)
    }

    fn scan(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model = scanned(&Vec::from_iter(self.model.iter().map(|x| x | 0x10000)), compose_affine);
        let output = self.output_or_input();
        rec.each(&self.vector).mapped(wgsl!("x | 0x10000u")).scan_into(&output, affine()).map(|()| output)
    }

    fn filter(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let share = self.random.u32(0..=100);
        self.model.retain(|x| x % 100 < share);
        rec.each(&self.vector).capacity(self.room()).uniform("share", share).filter(wgsl!("x % 100u < share"))
    }

    fn partition(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model.retain(|x| x & 1 == 0);
        Ok(rec.each(&self.vector).partition(IS_ODD)?.1)
    }

    fn emit(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (big, many) = (self.random.usize(0..=self.model.len()), size(&mut self.random, 13) as u32);
        let copies = |(i, &x): (usize, &u32)| (0..if i == big { many } else { x % 3 }).map(move |k| x ^ k);
        self.model = self.model.iter().enumerate().flat_map(copies).collect();
        let each = rec.each(&self.vector).capacity(self.room()).uniform("big", big as u32).uniform("many", many);
        each.emit(wgsl!("for (var k = 0u; k < select(x % 3u, many, i == big); k++) { emit(x ^ k); }"))
    }

    fn append(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model = emitted(&self.model).0;
        self.model.sort();
        let room = self.room();
        let arena = self.gpu.arena(room)?;
        rec.each(&self.vector).append(&arena, EMIT_FEW)?;
        rec.sort(&arena, Order::ascending())
    }

    fn sort(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let bits = self.random.u32(1..=32);
        self.model.sort_by_key(|x| !x << (32 - bits));
        let output = self.output_or_input();
        rec.sort_into(&output, &self.vector, Order::descending().bits(0..bits)).map(|()| output)
    }

    fn scratch(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let len = |x: u32| 1 + if x.is_multiple_of(500) { x % 700 } else { x % 9 };
        self.model.iter_mut().for_each(|x| *x ^= len(*x) / 2);
        let each = rec.each(&self.vector).scratch::<u32>("a", wgsl!("1u + select(x % 9u, x % 700u, x % 500u == 0u)"));
        each.map(wgsl!("for (var k = 0u; k < a_len(); k++) { a[k] += x ^ k; } a[a_len() / 2u]"))
    }

    fn subtract_total(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let total = sum(&self.model);
        self.model.iter_mut().for_each(|x| *x = x.wrapping_sub(total));
        let total = rec.reduce(&self.vector, Monoid::sum())?;
        rec.each(&self.vector).input("total", &total).map(wgsl!("x - total[0]"))
    }

    fn unique(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model.dedup();
        rec.unique(&self.vector)
    }

    fn run_lengths(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let mask = self.random.u32(0..8);
        let runs = self.model.chunk_by(|a, b| a & mask == b & mask);
        self.model = runs.map(|run| 8 * run.len() as u32 + (run[0] & mask)).collect();
        let (keys, firsts, lengths) =
            (rec.each(&self.vector).uniform("mask", mask).map::<u32>(wgsl!("x & mask"))?, self.output(), self.output());
        rec.run_lengths_into((&firsts, &lengths), &keys)?;
        rec.each(&lengths).input("firsts", &firsts).map(wgsl!("8u * x + firsts[i]"))
    }

    fn row_reduce(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, rows) = self.rows()?;
        self.model = rows.iter().map(|row| sum(row)).collect();
        rec.reduce_rows(&ragged, Monoid::sum())
    }

    fn row_scan(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, rows) = self.rows()?;
        self.model = rows.iter().flat_map(|row| scanned(row, u32::wrapping_add)).collect();
        let output = self.output_or_input();
        rec.in_rows(&ragged).scan_into(&output, Monoid::sum()).map(|_| output)
    }

    /// The rows of the result show in the ranks that are added to it.
    fn row_filter(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, rows) = self.rows()?;
        self.model = rows.iter().flat_map(|row| odd(row).into_iter().zip(0..).map(|(x, rank)| x ^ rank)).collect();
        let kept = rec.in_rows(&ragged).filter(IS_ODD)?;
        Ok(rec.in_rows(&kept).map(wgsl!("x ^ rank"))?.values().clone())
    }

    fn row_sort(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, mut rows) = self.rows()?;
        rows.iter_mut().for_each(|row| row.sort());
        self.model = rows.concat();
        let output = self.output_or_input();
        rec.sort_rows_into(&output, &ragged, Order::ascending()).map(|_| output)
    }

    fn pair_sort(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let bits = self.random.u32(1..=20);
        self.model.sort_by_key(|x| x >> 12 << (32 - bits));
        let (keys, output) = (rec.each(&self.vector).map::<u32>(wgsl!("x >> 12u"))?, self.output_or_input());
        let sorted = if self.random.bool() { keys.clone() } else { self.output() };
        rec.sort_pairs_into((&sorted, &output), &keys, &self.vector, Order::ascending().bits(0..bits)).map(|()| output)
    }

    /// The rows are ranges of an arena. The body does not look for `NO_ROOM`.
    fn allocate_rows(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let mut rows = Vec::from_iter(self.model.iter().map(|x| Vec::from_iter((0..x % 4).map(|k| x ^ k))));
        self.model = rows.concat();
        let room = self.room();
        let heap = self.gpu.arena::<u32>(room)?;
        let body = wgsl!(
            "let at = heap_alloc(x % 4u); for (var k = 0u; k < x % 4u; k++) { heap[at + k] = x ^ k; } vec2(at, x % 4u)"
        );
        let ragged = Ragged::from_ranges(&rec.each(&self.vector).arena("heap", &heap).map(body)?, &heap);
        match self.random.u32(0..3) {
            0 => {
                self.model = rows.iter().map(|row| sum(row)).collect();
                rec.reduce_rows(&ragged, Monoid::sum())
            }
            1 => {
                self.model = odd(&self.model);
                Ok(rec.in_rows(&ragged).filter(IS_ODD)?.values().clone())
            }
            _ => {
                rows.iter_mut().for_each(|row| row.sort());
                self.model = rows.concat();
                Ok(rec.sort_rows(&ragged, Order::ascending())?.values().clone())
            }
        }
    }

    fn take_rows(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, rows) = self.rows()?;
        let wanted: Vec<u32> = rows.iter().map(|_| self.random.u32(0..rows.len() as u32)).collect();
        self.model = wanted.iter().flat_map(|&row| &rows[row as usize]).copied().collect();
        let output = self.output();
        rec.take_rows_into(&self.gpu.with_capacity(wanted.len() + 1)?, &output, &ragged, &self.gpu.upload(&wanted)?)
            .map(|_| output)
    }

    fn expand(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        self.model = self.model.iter().flat_map(|&x| (0..x % 4).map(move |rank| x ^ rank)).collect();
        let items = rec.each(&self.vector).mapped::<u32>(wgsl!("x % 4u")).capacity(self.room()).expand()?;
        Ok(items.input("source", &self.vector).map(wgsl!("source[row] ^ rank"))?.values().clone())
    }

    fn team_sums(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let (ragged, rows) = self.rows()?;
        self.model = rows.iter().map(|row| sum(row)).collect();
        let teams = rec.rows(&ragged).teams().input("r", &ragged);
        teams.map(wgsl!("var sum = 0u; team_for (j in 0..x) { sum += r[i][j]; } team_sum(sum)"))
    }

    fn halve_until_small(&mut self, rec: &mut Recorder) -> Result<GpuVec<u32>> {
        let rounds = (1..5).find(|rounds| self.model.iter().all(|x| x >> rounds < 1 << 29)).unwrap_or(5);
        self.model.iter_mut().for_each(|x| *x >>= rounds);
        let vector = &self.vector;
        rec.repeat_until_empty(5, |rec, _| {
            rec.each(vector).map_into(vector, wgsl!("x / 2u"))?;
            rec.filter(vector, wgsl!("x >= 0x20000000u"))
        })?;
        Ok(vector.clone())
    }
}

fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

async fn check_chain(gpu: &Gpu, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let forced = random.choice(forces(gpu)).filter(|_| random.bool());
    let force = forced.map_or(Force::default(), |force| Force { lanes: Some(few_lanes(gpu)), ..force });
    let model = words(size(&mut random, if gpu.capabilities().software { 15 } else { 21 }));
    let vector = poisoned(gpu, &model, model.len() + size(&mut random, 12));
    let has_buffers = gpu.device().limits().max_storage_buffers_per_shader_stage >= 8;
    let steps = &STEPS[..if has_buffers { STEPS.len() } else { DOWNLEVEL_STEPS }];
    let (names, steps): (Vec<_>, Vec<_>) = (0..STEPS_IN_CHAIN).map(|_| steps[random.usize(..steps.len())]).unzip();

    let (gpu, mode) = (gpu.forcing(force), [Mode::Run, Mode::Record, Mode::RecordWithLittleRoom][random.usize(..3)]);
    let what = format!("chain {seed}: {names:?} on {} items, {mode:?}, {forced:?}", model.len());
    let (may_lack_room, may_work_in_place) = (mode != Mode::Record, force.carry != Some(Carry::LookBack));
    let mut chain = Chain { gpu: gpu.clone(), random, may_lack_room, may_work_in_place, vector, model };
    let work =
        |rec: &mut Recorder| steps.iter().try_for_each(|step| step(&mut chain, rec).map(|next| chain.vector = next));
    match mode {
        Mode::Run => gpu.run_async(work).await.expect(&what),
        Mode::Record | Mode::RecordWithLittleRoom => submit(&gpu, work),
    }
    match gpu.read_async(&chain.vector).await {
        Err(Error::OutputFull { needed, capacity, .. } | Error::ArenaFull { needed, capacity, .. })
            if mode == Mode::RecordWithLittleRoom =>
        {
            assert!(needed > capacity, "{what}");
            submit(&gpu, |rec| rec.forget_overflow(&chain.vector));
            gpu.read_len_async(&chain.vector).await.expect(&what);
        }
        result => assert_same(&result.expect(&what), &chain.model, what),
    }
}

#[gpu_test]
async fn random_chains_match_the_cpu() {
    let gpu = gpu().await;
    let usual = if gpu.capabilities().software { "0..12" } else { "0..100" };
    let seeds = std::env::var("RAGGED_CHAINS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        check_chain(&gpu, seed).await;
    }
}
