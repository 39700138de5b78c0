//! The search of one slice of all tours.

use wgpu_ragged::{GpuVec, Lanes, Recorder, Result, element, include_wgsl};

/// A [`Tour`] has room for no more.
pub const MAX_CITIES: usize = 17;
/// As in `tours.wgsl`.
const TAIL: usize = 5;
/// The heads for one team.
pub const BATCH: usize = 512;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tour {
    low: u32,
    high: u32,
    pub length: u32,
}
element!(Tour { low, high, length });

impl Tour {
    /// Its `n` cities in order, from city 0.
    pub fn cities(self, n: usize) -> Vec<usize> {
        let packed = u64::from(self.high) << 32 | u64::from(self.low);
        std::iter::once(0).chain((0..n - 1).rev().map(|place| (packed >> (4 * place) & 15) as usize + 1)).collect()
    }
}

/// All tours that share their first `fixed` cities.
pub struct Slice {
    /// One of them.
    pub start: Vec<u32>,
    pub fixed: usize,
}

impl Slice {
    /// The slices of `cities` cities in which at most `free` change places.
    pub fn all(cities: usize, free: usize) -> impl ExactSizeIterator<Item = Self> {
        let fixed = cities.saturating_sub(free).max(1);
        (0..(cities - fixed + 1..cities).product()).map(move |mut number: usize| {
            let mut start: Vec<u32> = (0..cities as u32).collect();
            for position in 1..fixed {
                start.swap(position, position + number % (cities - position));
                number /= cities - position;
            }
            Self { start, fixed }
        })
    }

    /// The orders of the cities between the fixed ones and the tail.
    pub fn heads(&self) -> usize {
        (TAIL + 1..=self.start.len() - self.fixed).product()
    }

    /// Puts each team's best tour into `found`. `distances` is the whole matrix, row by row.
    pub fn search(&self, rec: &mut Recorder, distances: &GpuVec<u32>, found: &GpuVec<Tour>) -> Result<()> {
        let mut start = [[0; 4]; MAX_CITIES.div_ceil(4)];
        start.as_flattened_mut()[..self.start.len()].copy_from_slice(&self.start);
        rec.teams(self.heads().div_ceil(BATCH))
            .shared_2d::<u32>("paths", self.start.len(), Lanes)
            .shared::<Tour>("best", Lanes)
            .input("distances", distances)
            .uniform("start", start)
            .uniform("fixed", self.fixed as u32)
            .uniform("heads", self.heads() as u32)
            .uniform("batch", BATCH as u32)
            .helpers(include_wgsl!("tours.wgsl"))
            .map_into(found, include_wgsl!("search.wgsl"))
    }
}
