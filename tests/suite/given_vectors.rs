//! The `_into` forms of operations on rows and keys.

use wgpu_ragged::{Ragged, wgsl};

use crate::support::*;

#[gpu_test]
async fn rows_and_keys_go_into_the_vectors_that_are_given() {
    let gpu = gpu_with_limits(Default::default()).await;
    let (keys, counts) = (gpu.upload(&[2u32, 2, 5, 9]).unwrap(), gpu.upload(&[2u32, 0, 1]).unwrap());
    let ranges = Ragged::from_ranges(&gpu.upload(&[[3, 1], [0, 2]]).unwrap(), &keys);
    let outputs = [(); 10].map(|()| gpu.with_capacity(4).unwrap());
    submit(&gpu, |rec| {
        rec.unique_into(&outputs[0], &keys)?;
        rec.lower_bound_into(&outputs[1], &keys, &counts)?;
        rec.upper_bound_into(&outputs[2], &keys, &counts)?;
        rec.gather_into(&outputs[3], &keys, &counts)?;
        rec.to_offsets_into(&outputs[4], &outputs[5], &ranges)?;
        rec.each(&counts).expand_into(&outputs[6])?.map_into(&outputs[7], wgsl!("10u * row + rank"))?;
        rec.each(&counts).emit_rows_into(&outputs[8], &outputs[9], wgsl!("if x > 0u { emit(i); }"))
    });
    let expected: [&[u32]; 10] = [
        &[2, 5, 9],
        &[0, 0, 0],
        &[2, 0, 0],
        &[5, 2, 2],
        &[0, 1, 3],
        &[9, 2, 2],
        &[0, 2, 2, 3],
        &[0, 1, 20],
        &[0, 1, 1, 2],
        &[0, 2],
    ];
    for (output, expected) in outputs.iter().zip(expected) {
        assert_eq!(read(&gpu, output).await, expected);
    }
}

#[gpu_test]
async fn groups_and_runs_go_into_the_vectors_that_are_given() {
    let gpu = gpu_with_limits(Default::default()).await;
    let (keys, counts) = (gpu.upload(&[9u32, 9, 2, 9]).unwrap(), gpu.upload(&[2u32, 0, 1]).unwrap());
    let expected: [&[u32]; 10] = [
        &[2, 9],
        &[0, 1, 4],
        &[2, 0, 1, 3],
        &[9, 2, 9],
        &[2, 1, 1],
        &[0, 2, 3, 4],
        &[0, 1, 2],
        &[2, 9],
        &[0, 2, 2, 3],
        &[0, 0, 0],
    ];
    // Outputs that just fit, and then ones that `run` has to grow.
    for is_short in [false, true] {
        let outputs = expected.map(|values| gpu.upload(&vec![7; if is_short { 1 } else { values.len() }]).unwrap());
        let ranges = gpu.with_capacity(if is_short { 1 } else { 3 }).unwrap();
        let work = |rec: &mut wgpu_ragged::Recorder| {
            rec.group_by_key_into((&outputs[0], &outputs[1], &outputs[2]), &keys, wgpu_ragged::Order::ascending())?;
            rec.run_lengths_into((&outputs[3], &outputs[4]), &keys)?;
            let runs = rec.runs_into(&outputs[5], &keys)?;
            rec.filter_rows_into(&outputs[6], &outputs[7], &runs, wgsl!("x == 1u"))?;
            rec.to_ranges_into(&ranges, &runs)?;
            rec.each(&counts).zeroed_rows_into(&outputs[8], &outputs[9]).map(drop)
        };
        if is_short {
            gpu.run_async(work).await.unwrap()
        } else {
            submit(&gpu, work)
        }
        for (output, expected) in outputs.iter().zip(expected) {
            assert_eq!(read(&gpu, output).await, expected);
        }
        assert_eq!(read(&gpu, &ranges).await, [[0, 2], [2, 1], [3, 1]]);
    }
}
