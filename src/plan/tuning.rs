//! The tile shapes, as data. They were measured on an H100.

use super::{Carry, Job, Step, Work};

/// A tile shape for short snippets.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub lanes: u32,
    pub rounds: u32,
    pub grain: u32,
}

/// Up to this many items, one workgroup takes them all.
pub(super) const ONE_WORKGROUP_ITEMS: u32 = 2048;
/// Up to this many items, tiles are small, so that there are enough of them to fill the device.
pub(super) const SMALL_TILE_ITEMS: u32 = 1 << 20;
/// Up to this many items, a reduce gains from being one dispatch.
pub(super) const LOOK_BACK_REDUCE_ITEMS: u32 = 1 << 24;
/// Lanes for tiles that had to be cut down. A look-back's blocks are as long, and each waits for the last.
pub(super) const CUT_TILE_LANES: u32 = 256;
/// The most workgroups for independent items, and for tasks that may be far fewer than there is room for.
pub(super) const STRIDING_GROUPS: u32 = 64 * MULTIPROCESSORS;
/// The windows of a long vector share those, but each gets at least this many.
pub(super) const WINDOW_CHUNKS: u32 = 256;
/// A single pass over a vector that may be far from full has at most so many workgroups, if it has room for more items
/// than this. Each idle one would take 0.6 ns to start.
pub(super) const ROOMY_ITEMS: u32 = 1 << 24;
pub(super) const ROOMY_GROUPS: u32 = 16 * MULTIPROCESSORS;
/// Teams take turns for the same reason where there is room for more tasks than this.
pub(super) const ROOMY_TASKS: u32 = 1 << 15;
pub(super) const POLLS: u32 = 256;
/// Emit's window, for each lane. Windows for 1,024 lanes fit in the 48 KiB of an NVIDIA multiprocessor.
pub(super) const WINDOW_BYTES_PER_LANE: u32 = 46;
/// A window would hold too few of larger values.
pub(super) const MAX_STAGED_BYTES: u32 = 64;
/// Tokens of user code times the copies of it in a kernel. More make drivers slow to compile.
pub(super) const UNROLLED_TOKENS: usize = 4096;
/// The items that a lane takes, and the lanes of a workgroup, on a CPU.
pub(super) const SOFTWARE_ITEMS: u32 = 4;
pub(super) const SOFTWARE_LANES: u32 = 64;
/// The largest type, in words, that travels by shuffle: a 4 x 4 matrix, and a word for the rows that have started.
pub(super) const MAX_WORDS: u32 = 17;
/// The largest that fits in an entry of the look-back, and the largest for which that beats reading the input twice.
pub(super) const MAX_LOOK_BACK_WORDS: u32 = 16;
pub(super) const FAST_LOOK_BACK_WORDS: u32 = 8;

const fn shape(lanes: u32, rounds: u32, grain: u32) -> Shape {
    Shape { lanes, rounds, grain }
}

/// The shapes for small and for large inputs of 4-byte items.
pub(super) fn shapes(job: &Job, step: Option<Step>, carry: Option<Carry>) -> [Shape; 2] {
    match (job.work, step) {
        (Work::Map, _) => [shape(256, 1, 1), shape(256, 2, 4)],
        // Its workgroups each make one request to an arena, and those are served one at a time.
        (Work::ForEach, Some(Step::Subgroups)) => [shape(256, 1, 1), shape(512, 4, 1)],
        (Work::ForEach, _) => [shape(256, 1, 1), shape(256, 4, 1)],
        (Work::RowReduce, _) => [shape(128, 1, 4), shape(128, 4, 4)],
        (Work::Scan, Some(Step::Subgroups)) => [shape(256, 4, 4), shape(256, 8, 4)],
        (Work::Scan, _) if carry == Some(Carry::LookBack) => [shape(256, 2, 4), shape(256, 4, 4)],
        (Work::Reduce, Some(Step::Subgroups)) => [shape(256, 4, 4), shape(512, 4, 4)],
        (Work::Reduce, _) => [shape(256, 2, 4), shape(256, 4, 4)],
        // Those that need more registers lose fewer of them to rounding in small workgroups.
        (Work::Select, Some(Step::Subgroups)) if !job.has_other_vectors => [shape(256, 8, 1), shape(256, 32, 1)],
        (Work::Select, _) => [shape(256, 8, 1), shape(128, 32, 1)],
        (Work::Emit | Work::Append, _) => [shape(256, 2, 4), shape(128, 4, 4)],
        (Work::Scan | Work::Sort | Work::RowSort, _) => [shape(256, 2, 4), shape(256, 2, 4)],
    }
}

/// For large inputs of wider items, where it beats a shape for 4 bytes that is cut down.
pub(super) fn wide_shape(job: &Job, step: Option<Step>) -> Option<Shape> {
    match (job.work, job.item_bytes) {
        _ if step != Some(Step::Subgroups) => None,
        // It needs more registers, as a scan of rows does.
        (Work::Scan, 9..=16) if job.has_other_vectors => Some(shape(128, 16, 1)),
        (Work::Scan, 9..=16) => Some(shape(256, 16, 1)),
        (Work::Scan, 33..=64) => Some(shape(64, 2, 1)),
        (Work::Reduce, 17..=64) => Some(shape(256, 4, 1)),
        (Work::RowReduce, 5..=8) => Some(shape(64, 4, 4)),
        (Work::RowReduce, 33..=64) => Some(shape(32, 4, 1)),
        _ => None,
    }
}

/// Whether a single pass is known to lose at most 5% on a full vector by taking tiles in turns.
pub(super) fn turns_are_cheap(job: &Job, step: Option<Step>, carry: Option<Carry>) -> bool {
    match (job.work, carry) {
        (Work::Select, _) => step == Some(Step::Subgroups),
        (Work::Emit, Some(Carry::LookBack)) => true,
        _ => job.item_bytes <= 4,
    }
}

/// The most chunks for reduce-then-scan. Each of a scan's combines the totals of all those before it.
pub(super) fn chunks(job: &Job) -> u32 {
    match (job.work, job.acc_bytes) {
        (Work::Scan, 33..) => MULTIPROCESSORS * if job.has_other_vectors { 8 } else { 6 },
        _ => 2048,
    }
}

pub(super) const FEWEST_TEAM_LANES: u32 = 32;
/// A team gets no more lanes than its longest array has elements, unless that is fewer than this.
pub(super) const HINTLESS_LANES: u64 = 256;
/// wgpu does not tell a device's size. On a smaller one, a launch of few tasks gets more lanes than it needs.
pub(super) const MULTIPROCESSORS: u32 = 132;
/// What one multiprocessor offers: workgroup memory, places for teams, and the lanes that keep it busy.
pub(super) const WORKGROUP_POOL_BYTES: u32 = 48 << 10;
pub(super) const MAX_RESIDENT_TEAMS: u32 = 32;
pub(super) const BUSY_LANES: u32 = 1024;
/// Where workgroup memory is what limits the teams, more lanes than this cost more in barriers than they hide.
pub(super) const BUSY_LANES_WITH_ARRAYS: u32 = 512;
/// For teams with arrays in storage: the most in flight, and what they may take together if one takes less.
pub(super) const TEAMS_WITH_STORAGE: u32 = 4 * MULTIPROCESSORS;
pub(super) const TEAM_STORAGE_BYTES: u64 = 240 << 20;
/// The buckets for a team's workgroup memory. Most are 48 KiB over a number of resident teams, in whole 128 bytes.
pub(super) const WORKGROUP_TOTALS: [u64; 18] =
    [1536, 2048, 2432, 3072, 3456, 4096, 4352, 4864, 5376, 6144, 6912, 8192, 9728, 12288, 16384, 24576, 32768, 49152];

/// For threads with scratch: the lanes of a workgroup, and the items that each lane sorts.
pub(super) const SCRATCH_LANES: u32 = 256;
pub(super) const SORTING_ROUNDS: u32 = 8;
/// The most workgroups that sort them.
pub(super) const SORTING_GROUPS: u32 = 16 * MULTIPROCESSORS;
/// The most words of a thread's scratch in private memory, and in a workgroup's pool, and the size of that pool.
pub(super) const MOST_IN_PRIVATE: u32 = 4;
pub(super) const MOST_IN_PRIVATE_ON_CPU: u32 = 32;
pub(super) const MOST_IN_POOL: u32 = 256;
pub(super) const POOL_WORDS: u32 = 3072;
/// Browsers allow a thread 8 KiB.
pub(super) const MAX_PRIVATE_WORDS: u32 = 1024;
/// The arena for larger scratch: for each item, and at least and at most. It grows if a single item needs that.
pub(super) const ARENA_BYTES_PER_ITEM: u64 = 64 << 10;
pub(super) const ARENA_BYTES: (u64, u64) = (3 << 20, 63 << 20);
/// Items are not sorted by size if all are in so many of the smallest classes, which is up to 16 words.
pub(crate) const UNSORTED_CLASSES: u32 = 4;
/// The most threads of one size class in the arena.
pub(crate) const ARENA_THREADS: u32 = 1 << 17;
/// Threads in the arena are spread over about this many workgroups before any gets a second lane. Few large
/// items then have their words side by side, and do not wait for each other's loads.
pub(crate) const THIN_GROUPS: u32 = 1024;

/// For the sort: the keys of each lane for small and for large inputs. Two large tiles fit in an NVIDIA multiprocessor.
pub(super) const SORT_ROUNDS: [u32; 2] = [6, 22];
pub(super) const SMALL_SORT_ITEMS: u32 = 1 << 19;
/// With values, registers allow only one large tile, so it is larger still. Above so many keys of one word, it is the second.
pub(super) const PAIR_SORT_ROUNDS: [u32; 2] = [36, 44];
pub(super) const MEDIUM_SORT_ITEMS: u32 = 1 << 22;
/// The most workgroups for long rows, and the most whole chunks into which those are cut.
pub(crate) const SORT_CHUNKS: u32 = 12 * MULTIPROCESSORS;
/// A long row is not cut into chunks of fewer keys than this.
pub(crate) const SORT_CHUNK_KEYS: u32 = 256 * SORT_ROUNDS[1];

/// For the sort of short rows, on a GPU and on a CPU. A row is short if it fits in one tile.
pub(super) const ROW_SORT_SHAPES: [Shape; 2] = [shape(256, 7, 1), shape(64, 5, 1)];
/// Kernels that walk rows stay within this, so that two workgroups fit in an NVIDIA multiprocessor.
pub(super) const ROW_WORKGROUP_BYTES: u32 = WORKGROUP_POOL_BYTES / 2;
/// The row of every so many items is looked up beforehand.
pub(crate) const HINT_SPACING: u32 = 384;
/// The rows that one thread checks.
pub(crate) const OCTET: u32 = 8;

/// The rows that a lane of the reduce reads ahead, by their mean length.
pub(super) fn row_turns(mean_len: u32) -> u32 {
    match mean_len {
        0..4 => 8,
        4..10 => 6,
        10..13 => 4,
        _ => 3,
    }
}

/// The most workgroups that walk rows: a whole number of times as many as are resident.
pub(super) fn row_chunks(work: Work, workgroup_bytes: u64) -> u32 {
    let resident = (u64::from(WORKGROUP_POOL_BYTES) / workgroup_bytes).clamp(1, 5) as u32;
    MULTIPROCESSORS * if work == Work::RowSort { 32 } else { resident }
}
