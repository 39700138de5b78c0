//! Loops that stop on the GPU.

use std::sync::Arc;

use super::each::Each;
use super::operation::Room;
use crate::element::Element;
use crate::error::{Error, Result, Stage, check_limit};
use crate::exec::{Call, GRID_WORDS, Storage, new_loop_state};
use crate::plan::Work;
use crate::recorder::{Loop, Recorder};
use crate::vec::GpuVec;
use crate::wgsl::{Access, Part, Snippet, shader_file};

const MOST_CALLS: u64 = 1 << 18;
/// Each takes a uniform buffer, and so does each loop around.
const HEADERS_AT_ONCE: usize = 5;
const START: Part =
    Part::library("fn goes_on() -> bool { return true; } fn rounds_after(rounds: u32) -> u32 { return 0u; }");
const GO_ON: Part =
    Part::library("fn goes_on() -> bool { return true; } fn rounds_after(rounds: u32) -> u32 { return rounds; }");
const END_ROUND: Part = Part::library(
    "fn goes_on() -> bool { return header_0.len > 0u; } fn rounds_after(rounds: u32) -> u32 { return rounds + 1u; }",
);

impl<'a> Recorder<'a> {
    /// Runs what `body` records again and again, until the vector that it returns is empty, or `most_rounds` times.
    /// Gives the number of rounds that ran, as a vector of one element.
    ///
    /// `body` is called once. It gets a vector whose one element is the number of the round, from zero. Whatever it
    /// writes keeps the contents from the last round that ran. Nothing is read back: all rounds are recorded, and
    /// those after the stop do nothing. A failure ends the loop, and passes to all that `body` writes.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let values = gpu.upload(&[40u32, 3])?;
    /// let rounds = gpu.run(|rec| {
    ///     rec.repeat_until_empty(100, |rec, _round| {
    ///         rec.each(&values).map_into(&values, wgsl!("x / 2u"))?;
    ///         rec.filter(&values, wgsl!("x > 9u"))
    ///     })
    /// })?;
    /// assert_eq!((gpu.read(&rounds)?, gpu.read(&values)?), (vec![3], vec![5, 0]));
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    #[track_caller]
    pub fn repeat_until_empty<T: Element>(
        &mut self,
        most_rounds: usize,
        body: impl FnOnce(&mut Self, &GpuVec<u32>) -> Result<GpuVec<T>>,
    ) -> Result<GpuVec<u32>> {
        self.record_loop(None, most_rounds, body)
    }

    /// [`repeat_until_empty`](Self::repeat_until_empty), with the number of rounds written into `rounds`.
    #[track_caller]
    pub fn repeat_until_empty_into<T: Element>(
        &mut self,
        rounds: &GpuVec<u32>,
        most_rounds: usize,
        body: impl FnOnce(&mut Self, &GpuVec<u32>) -> Result<GpuVec<T>>,
    ) -> Result<()> {
        self.record_loop(Some(rounds), most_rounds, body).map(drop)
    }

    #[track_caller]
    fn record_loop<T: Element>(
        &mut self,
        rounds: Option<&GpuVec<u32>>,
        most_rounds: usize,
        body: impl FnOnce(&mut Self, &GpuVec<u32>) -> Result<GpuVec<T>>,
    ) -> Result<GpuVec<u32>> {
        let state = GpuVec::from_storage(match &mut self.encoder {
            Some(encoder) => encoder.loop_state()?,
            None => new_loop_state(&self.gpu.context)?,
        });
        self.range(GRID_WORDS).steer(&state, START)?;
        let mut written = Vec::new();
        if most_rounds > 0 {
            self.loops.push(Loop { state: state.storage.clone(), calls: Vec::new() });
            let recorded = match body(self, &state) {
                Ok(left) => self.end_round(&state, &left.storage, rounds),
                Err(error) => Err(error),
            };
            let calls = self.loops.pop().expect("it was pushed above").calls;
            recorded?;
            let total = (calls.len() as u64).saturating_mul(most_rounds as u64);
            check_limit("operations in all rounds of a loop", total, MOST_CALLS, "Run it in several parts")?;
            (1..most_rounds).flat_map(|_| &calls).try_for_each(|call| self.push(call.clone()))?;
            written = self.left_by_failure(&calls);
        }
        let mut each = self.range(1).input("state", &state);
        each.draft.failing_with_it = written;
        each.record_map(Snippet::new("repeat_until_empty", "state[0]"), rounds)
    }

    /// The vectors that a failure leaves as some round did, which must not pass for the loop's result.
    fn left_by_failure(&self, round: &[Arc<Call>]) -> Vec<Arc<Storage>> {
        let written = round.iter().flat_map(|call| written_by(call));
        let mut left: Vec<_> = written.filter(|it| !self.is_spare(it)).cloned().collect();
        left.sort_by_key(|vector| vector.address());
        left.dedup_by_key(|vector| vector.address());
        left
    }

    /// The state inherits any failure of the round, which the next round would otherwise overwrite.
    #[track_caller]
    fn end_round(&mut self, state: &GpuVec<u32>, left: &Arc<Storage>, rounds: Option<&GpuVec<u32>>) -> Result<()> {
        let calls = &self.loops.last().expect("a loop is being recorded").calls;
        let is_written = |counter: &GpuVec<u32>| calls.iter().any(|call| call.writes(&counter.storage));
        if is_written(state) || rounds.is_some_and(is_written) {
            let what = "have a body that writes to the number of the round, or to `rounds`";
            return Err(Error::Unsupported { stage: Stage::here("repeat_until_empty"), what });
        }
        let mut unread = unread_outputs(calls);
        unread.retain(|output| !Arc::ptr_eq(output, left));
        let (earlier, last) = unread.split_at(unread.len().saturating_sub(HEADERS_AT_ONCE - 1));
        for vectors in earlier.chunks(HEADERS_AT_ONCE) {
            self.watching(vectors).steer(state, GO_ON)?;
        }
        // `END_ROUND` goes by the length of the first.
        self.watching([left].into_iter().chain(last)).steer(state, END_ROUND)
    }

    #[track_caller]
    fn watching<'v>(&mut self, vectors: impl IntoIterator<Item = &'v Arc<Storage>>) -> Each<'_, 'a, u32> {
        vectors.into_iter().enumerate().fold(self.range(GRID_WORDS), |each, (number, storage)| {
            each.bind(format!("watched_{number}").into(), &GpuVec::<u32>::from_storage(storage.clone()), Access::Length)
        })
    }
}

fn vectors_of(call: &Call) -> impl Iterator<Item = &Arc<Storage>> {
    call.items.storage().into_iter().chain(&call.named).chain(call.outputs.iter().map(|output| &output.storage))
}

fn written_by(call: &Call) -> impl Iterator<Item = &Arc<Storage>> {
    vectors_of(call).filter(|vector| call.writes(vector))
}

/// The vectors that `calls` write, but for those whose failure a later one of them passes on.
fn unread_outputs(calls: &[Arc<Call>]) -> Vec<Arc<Storage>> {
    let mut unread: Vec<Arc<Storage>> = Vec::new();
    for call in calls.iter().filter(|call| call.settlements().next().is_some()) {
        unread.retain(|output| !vectors_of(call).any(|vector| Arc::ptr_eq(vector, output)));
        unread.extend(written_by(call).cloned());
    }
    unread
}

impl Each<'_, '_, u32> {
    fn steer(self, state: &GpuVec<u32>, hooks: Part) -> Result<()> {
        let operation =
            self.with([shader_file!("ops/steer.wgsl"), hooks]).operation::<u32>("repeat_until_empty", Work::ForEach)?;
        operation.record_into(Room::One, Some(state)).map(drop)
    }
}
