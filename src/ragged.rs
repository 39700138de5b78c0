//! Rows of different lengths, and the ways to get them to and from the host.

use std::ops::Range;

use crate::element::Element;
use crate::error::{Error, Result, check_limit};
use crate::exec::{Snapshot, Storage, Wait};
use crate::gpu::Gpu;
use crate::plan::MAX_LEN;
use crate::size::Size;
use crate::vec::GpuVec;

/// Where each row lies among the values.
#[derive(Clone, Debug)]
pub enum Rows {
    /// Row `i` runs from `offsets[i]` up to `offsets[i + 1]`. The first offset may be above zero.
    Offsets(GpuVec<u32>),
    /// Each row's start and length, as allocations from an arena give them. They may be in any order, and leave gaps.
    Ranges(GpuVec<[u32; 2]>),
}

impl Rows {
    pub(crate) fn storage(&self) -> &Storage {
        match self {
            Self::Offsets(offsets) => &offsets.storage,
            Self::Ranges(ranges) => &ranges.storage,
        }
    }
}

/// Rows of `T` on the GPU, each of its own length. A clone is another handle to the same vectors.
///
/// As a named input or output it gives snippets `name[row][j]`, `name_len(row)`, `name_start(row)` and
/// `name_rows()`. An index outside its row reads zero and writes nothing. A row that ends before it starts, or
/// past the values, is an [`Error::BadRow`] for whatever uses it.
///
/// ```
/// # use wgpu_ragged::{Gpu, wgsl};
/// # let gpu = pollster::block_on(Gpu::new())?;
/// let lists = gpu.upload_rows(&[vec![1.0f32, 2.0], vec![], vec![4.0]])?;
/// let body = wgsl!("var sum = 0.0; for (var j = 0u; j < x; j++) { sum += lists[i][j]; } sum");
/// let sums = gpu.run(|rec| rec.rows(&lists).input("lists", &lists).map::<f32>(body))?;
/// assert_eq!(gpu.read(&sums)?, [3.0, 0.0, 4.0]);
/// # Ok::<(), wgpu_ragged::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ragged<T> {
    rows: Rows,
    values: GpuVec<T>,
}

/// A [`Ragged`] whose rows snippets see as matrices. See [`Ragged::matrices`].
#[derive(Clone, Debug)]
pub struct Matrices<T> {
    pub(crate) ragged: Ragged<T>,
    pub(crate) height: Size,
}

impl<T: Element> Ragged<T> {
    /// Rows given by n + 1 offsets into `values`. Nothing is copied.
    pub fn from_offsets(offsets: &GpuVec<u32>, values: &GpuVec<T>) -> Self {
        Self { rows: Rows::Offsets(offsets.clone()), values: values.clone() }
    }

    /// Rows given by a start and a length each. Nothing is copied.
    pub fn from_ranges(ranges: &GpuVec<[u32; 2]>, values: &GpuVec<T>) -> Self {
        Self { rows: Rows::Ranges(ranges.clone()), values: values.clone() }
    }

    /// Where the rows lie.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The values of all rows, and any that lie between them.
    pub fn values(&self) -> &GpuVec<T> {
        &self.values
    }

    /// Another column with the same rows, such as a map of [`values`](Self::values). A kernel binds shared rows once.
    pub fn with_values<U: Element>(&self, values: &GpuVec<U>) -> Ragged<U> {
        Ragged { rows: self.rows.clone(), values: values.clone() }
    }

    /// A view for `input` or `output` in which each row is a matrix of `height` lines, stored line by line:
    /// `name[row][r][c]`, `name_height(row)` and `name_width(row)`.
    ///
    /// `height` is a `usize`, or a snippet in which `x` is the row's length and `i` its index. The width is the
    /// length divided by the height, rounded down.
    pub fn matrices(&self, height: impl Into<Size>) -> Matrices<T> {
        Matrices { ragged: self.clone(), height: height.into() }
    }
}

/// The place of each row among `values` values, from its start and its end.
fn checked(bounds: impl Iterator<Item = [u32; 2]>, values: usize) -> Result<Vec<Range<usize>>> {
    let range = |(row, [start, end]): (usize, [u32; 2])| {
        let is_good = start <= end && end as usize <= values;
        is_good.then_some(start as usize..end as usize).ok_or(Error::BadRow { stage: None, row })
    };
    bounds.enumerate().map(range).collect()
}

fn between_offsets(offsets: &[u32], values: usize) -> Result<Vec<Range<usize>>> {
    checked(offsets.array_windows().copied(), values)
}

impl Gpu {
    /// Copies `rows` into a new [`Ragged`].
    pub fn upload_rows<T: Element>(&self, rows: &[impl AsRef<[T]>]) -> Result<Ragged<T>> {
        let total: u64 = rows.iter().map(|row| row.as_ref().len() as u64).sum();
        check_limit("values", total, MAX_LEN.into(), "Split the rows")?;
        let (mut offsets, mut values) = (vec![0], Vec::with_capacity(total as usize));
        for row in rows {
            values.extend_from_slice(row.as_ref());
            offsets.push(values.len() as u32);
        }
        Ok(Ragged::from_offsets(&self.upload(&offsets)?, &self.upload(&values)?))
    }

    /// Checks n + 1 `offsets` into `values`, and copies both into a new [`Ragged`].
    pub fn upload_ragged<T: Element>(&self, offsets: &[u32], values: &[T]) -> Result<Ragged<T>> {
        between_offsets(offsets, values.len())?;
        Ok(Ragged::from_offsets(&self.upload(offsets)?, &self.upload(values)?))
    }

    /// Waits for the submitted work, and returns the rows or the error that they carry.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_rows<T: Element>(&self, ragged: &Ragged<T>) -> Result<Vec<Vec<T>>> {
        pollster::block_on(self.rows_to_end(ragged, Wait::Block))
    }

    /// `read_rows` for async code and for the web.
    pub async fn read_rows_async<T: Element>(&self, ragged: &Ragged<T>) -> Result<Vec<Vec<T>>> {
        self.rows_to_end(ragged, Wait::Yield).await
    }

    async fn rows_to_end<T: Element>(&self, ragged: &Ragged<T>, wait: Wait) -> Result<Vec<Vec<T>>> {
        let (values, ranges) = self.values_and_rows(ragged, wait).await?;
        Ok(ranges.into_iter().map(|range| values[range].to_vec()).collect())
    }

    pub(crate) async fn values_and_rows<T: Element>(
        &self,
        ragged: &Ragged<T>,
        wait: Wait,
    ) -> Result<(Vec<T>, Vec<Range<usize>>)> {
        let snapshot = Snapshot::of_whole(&self.context, [&ragged.values.storage, ragged.rows.storage()], wait).await?;
        let values = snapshot.elements(0)?;
        let ranges = match &ragged.rows {
            Rows::Offsets(_) => between_offsets(&snapshot.elements(1)?, values.len())?,
            Rows::Ranges(_) => {
                let ranges = snapshot.elements::<[u32; 2]>(1)?;
                checked(ranges.into_iter().map(|[start, len]| [start, start.wrapping_add(len)]), values.len())?
            }
        };
        Ok((values, ranges))
    }
}
