//! Undoes a call that ran out of arena, so that running it again applies nothing twice.
//!
//! Other failures are found before any of the user's code runs. This one shows only afterwards, so under
//! `Gpu::run` each vector that such a call may change is copied first. The GPU itself puts it back, as other work may
//! come before the retry.

use std::collections::HashMap;
use std::sync::Arc;

use crate::element::layout::Type;
use crate::error::Result;
use crate::exec::{Backup, Call, Contents, Context, Effect, Items, Output, Storage};
use crate::plan::Work;
use crate::wgsl::{Access, Kernel, Named, Origin, Port, shader_file};

/// Each vector that a recording has backed up, with its copy. The first failure stops the GPU, so one is enough.
/// The key is the vector's address, which holding it keeps from being reused.
#[derive(Default)]
pub(crate) struct Copies(HashMap<usize, [Arc<Storage>; 2]>);

fn copy(like: &Call, ty: &'static Type, from: &Arc<Storage>, to: &Arc<Storage>, undoes: bool) -> Call {
    let mut kernel = Kernel { undoes, ..Kernel::over(Origin::Vector, ty) };
    kernel.outputs.push(Port { name: "output", ty, by_runs: true });
    kernel.parts.push(shader_file!("ops/map.wgsl"));
    kernel.named.extend(like.loops().map(|_| Named::around()));
    Call {
        stage: like.stage,
        stage_number: like.stage_number,
        work: Work::Map,
        kernel: Arc::new(kernel),
        items: Items::Vector(from.clone()),
        has_guessed_size: false,
        outputs: vec![Output { storage: to.clone(), follows_items: None, effect: Effect::SetsLen }],
        named: like.loops().cloned().collect(),
        uniforms: Vec::new(),
        handles: Vec::new(),
        team: Default::default(),
        scratch: Default::default(),
        guard: None,
        failing_with_it: Vec::new(),
        backups: Vec::new(),
    }
}

impl Copies {
    pub fn backups(&mut self, context: &Context, call: &Call) -> Result<Vec<Backup>> {
        if call.arenas().next().is_none() {
            return Ok(Vec::new());
        }
        let in_place = call.items.storage().filter(|_| call.kernel.origin == Origin::InPlace);
        let named = call.named.iter().zip(&call.kernel.named);
        let outputs = named.filter(|(_, named)| matches!(named.access, Access::Write | Access::Atomic));
        let changed = outputs.map(|(storage, named)| (storage, named.ty)).chain(in_place.zip(Some(call.kernel.source)));
        changed
            .map(|(storage, ty)| {
                let kept = self.copy_of(context, storage)?;
                let mut save = copy(call, ty, storage, &kept, false);
                save.outputs[0].follows_items = Some(0);
                Ok(Backup { save, restore: copy(call, ty, &kept, storage, true) })
            })
            .collect()
    }

    fn copy_of(&mut self, context: &Context, storage: &Arc<Storage>) -> Result<Arc<Storage>> {
        if let Some([_, kept]) = self.0.get(&storage.address()) {
            return Ok(kept.clone());
        }
        let kept =
            Arc::new(Storage::allocate(context, storage.element_bytes, storage.capacity().into(), Contents::Any)?);
        self.0.insert(storage.address(), [storage.clone(), kept.clone()]);
        Ok(kept)
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;
    use crate::Gpu;

    #[pollster::test]
    async fn a_new_vector_never_gets_the_copy_of_a_dropped_one() {
        let (gpu, mut copies) = (Gpu::new().await.unwrap(), Copies::default());
        for len in 1..50 {
            let vector = gpu.zeros::<u32>(len).unwrap();
            assert_eq!(copies.copy_of(&gpu.context, &vector.storage).unwrap().capacity() as usize, len);
        }
    }
}
