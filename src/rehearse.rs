//! Planning and compiling work without running it.

use crate::error::{Result, Stage};
use crate::gpu::Gpu;
use crate::plan::Plan;
use crate::recorder::Recorder;

impl Gpu {
    /// What each operation in `work` would use. Nothing is compiled or run.
    ///
    /// ```
    /// # use wgpu_ragged::{Gpu, wgsl};
    /// # let gpu = pollster::block_on(Gpu::new())?;
    /// let plans = gpu.plan(|rec| rec.teams(9).shared::<f32>("u", 100_000).for_each(wgsl!("u[lane()] = 1.0;")))?;
    /// assert!(plans[0].1.moves_arrays());
    /// # Ok::<(), wgpu_ragged::Error>(())
    /// ```
    pub fn plan<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<Vec<(Stage, Plan)>> {
        Ok(self.rehearse(false, work)?.plans)
    }

    /// Compiles the kernels that `work` needs, for both `run` and `record`, so that its first call does not wait
    /// for the driver. Nothing is run, so an output that `run` has yet to grow may then call for another variant.
    pub fn warm<R>(&self, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<()> {
        let context = &self.context;
        for (call, _) in self.rehearse(true, work)?.journal.unwrap_or_default().calls {
            let copies = call.backups.iter().flat_map(|backup| [(&backup.save, true), (&backup.restore, true)]);
            for (call, watched) in copies.chain([(&*call, true), (&*call, false)]) {
                let variant = call.variant(context, &call.plan(context, &self.force)?, watched);
                context.pipelines.get(context, call.stage.operation, &call.kernel, &variant)?;
            }
        }
        context.pipelines.settle(context).map(drop)
    }

    fn rehearse<R>(&self, is_warming: bool, work: impl FnOnce(&mut Recorder<'_>) -> Result<R>) -> Result<Recorder<'_>> {
        let mut recorder = Recorder::new(self, None, true);
        recorder.is_warming = is_warming;
        work(&mut recorder)?;
        Ok(recorder)
    }
}
