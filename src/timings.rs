//! How long the GPU took for each operation.

use std::time::Duration;

use crate::error::{Error, Result, Stage};
use crate::exec::Download;
use crate::recorder::Recorder;

/// Times that are on their way to the host. See [`Recorder::timed`].
#[must_use = "timings do nothing but wait to be taken"]
pub struct Timings {
    stages: Vec<Stage>,
    /// A rehearsal has none.
    download: Option<Download>,
    nanoseconds_a_tick: f64,
}

impl Recorder<'_> {
    /// Records `work` with a timestamp before and after each operation. The device needs `Features::TIMESTAMP_QUERY`.
    ///
    /// That takes a few microseconds an operation, and a few buffers. Under `Gpu::run`, only the first attempt is timed.
    #[track_caller]
    pub fn timed<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<(R, Timings)> {
        let stage = Stage::here("timed");
        if !self.gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::Unsupported { stage, what: "run on a device that was created without TIMESTAMP_QUERY" });
        } else if !self.loops.is_empty() || self.encoder.as_mut().is_some_and(|encoder| !encoder.start_timing()) {
            return Err(Error::Unsupported { stage, what: "stand inside a loop or another `timed`" });
        }
        let result = work(self);
        let (stages, download) = self.encoder.as_mut().map(|encoder| encoder.finish_timing()).transpose()?.unzip();
        let nanoseconds_a_tick = self.gpu.queue().get_timestamp_period().into();
        Ok((result?, Timings { stages: stages.unwrap_or_default(), download, nanoseconds_a_tick }))
    }
}

impl Timings {
    /// The time of each call, in order, once the encoder has been submitted and has run. It never waits.
    ///
    /// An operation of several steps, such as a sort, has an entry for each, all with its line.
    pub fn try_read(&mut self) -> Result<Option<Vec<(Stage, Duration)>>> {
        let Some(download) = &mut self.download else { return Ok(Some(Vec::new())) };
        if !download.has_arrived()? {
            return Ok(None);
        }
        let duration = |[start, end]: [u64; 2]| {
            Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_a_tick) as u64)
        };
        let durations = download.values(0, self.stages.len())?.into_iter().map(duration);
        Ok(Some(self.stages.iter().copied().zip(durations).collect()))
    }
}
