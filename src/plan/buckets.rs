//! Rounds the lengths of shared arrays up, so that nearby sizes share a pipeline.

/// An array to make room for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub len: u64,
    pub stride: u64,
}

/// Workgroup memory is counted in these units for each variable.
pub(super) const GRANULE: u64 = 16;
/// An array that is not the largest takes at least this much, unless that would not fit.
const SMALLEST_BYTES: u64 = 512;

/// Four times the difference within which two short arrays count as equally long.
const NEAR_LEN: u64 = 16;

impl Need {
    /// What the array takes in workgroup memory. An empty one has one element there.
    pub fn bytes(self) -> u64 {
        self.len.max(1).saturating_mul(self.stride).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX)
    }

    /// Rounded up to one of `2^bits` lengths in each doubling.
    fn rounded(self, bits: u32) -> Self {
        let coarsest = (self.len.max(1).ilog2()).max((4 * SMALLEST_BYTES / self.stride).max(1).ilog2());
        Self { len: self.len.max(1).next_multiple_of(1 << coarsest.saturating_sub(bits)), ..self }
    }
}

pub(super) fn total_bytes(needs: &[Need]) -> u64 {
    needs.iter().fold(0, |total, need| total.saturating_add(need.bytes()))
}

/// FXC takes no array longer than 65,536, so a team's storage is cut into chunks that each hold a part of every array.
const CHUNK_LEN: u64 = 1 << 16;

/// The arrays of one team in storage.
pub(super) struct Chunked {
    /// Each is a multiple of `chunks` long.
    pub needs: Vec<Need>,
    pub chunks: u64,
    pub bytes: u64,
}

/// Rounds the arrays as coarsely as `room` allows. If even exact lengths are too long, so is the result.
pub(super) fn for_storage(needs: &[Need], room: u64) -> Chunked {
    let with_precision = |bits: u32| {
        let rounded: Vec<_> =
            needs.iter().map(|need| Need { len: need.len.min(1 << 40), ..*need }.rounded(bits)).collect();
        let chunks = rounded.iter().map(|need| need.len.div_ceil(CHUNK_LEN)).max().unwrap_or(0);
        let parts: Vec<_> = rounded.iter().map(|need| Need { len: need.len.div_ceil(chunks), ..*need }).collect();
        // Each part may start at a multiple of 32 bytes, if it holds `vec4<f64>`.
        let bytes = chunks * (total_bytes(&parts) + GRANULE * (parts.len() as u64 + 1));
        Chunked { needs: parts.iter().map(|part| Need { len: part.len * chunks, ..*part }).collect(), chunks, bytes }
    };
    (1..32).map(with_precision).find(|chunked| chunked.bytes <= room).unwrap_or_else(|| with_precision(u64::BITS))
}

/// The lengths for arrays in workgroup memory, which are known to fit in `limit` unrounded, beside `fixed` bytes.
///
/// Speed depends on how many teams fit in a multiprocessor, so the total grows to the next of `totals`,
/// which are the largest that let so many fit. The largest array takes up the slack, along with those of
/// nearly its length: arrays of `n` and of `n + 2` would otherwise change buckets at different `n`.
pub(super) fn for_workgroup(needs: &[Need], fixed: u64, limit: u64, totals: &[u64]) -> Vec<Need> {
    let Some(largest) = needs.iter().max_by_key(|need| need.bytes()) else {
        return Vec::new();
    };
    let with_precision = |bits: u32| {
        let is_major =
            |need: &Need| need.len.abs_diff(largest.len) <= (largest.len >> (bits + 2)).max(NEAR_LEN >> bits);
        let minors: Vec<_> = needs.iter().filter(|need| !is_major(need)).map(|need| need.rounded(bits)).collect();
        let majors = || needs.iter().filter(|need| is_major(need));
        let total_at =
            |len| fixed + total_bytes(&minors) + majors().map(|need| Need { len, ..*need }.bytes()).sum::<u64>();
        let least = majors().map(|need| need.len).max()?;
        let total = totals
            .iter()
            .copied()
            .filter(|total| *total < limit)
            .chain([limit])
            .find(|total| total_at(least) <= *total)?;
        let most = (total - fixed - total_bytes(&minors)) / majors().map(|need| need.stride).sum::<u64>();
        let len = (least..=most).rev().find(|len| total_at(*len) <= total)?;
        Some(needs.iter().map(|need| if is_major(need) { Need { len, ..*need } } else { need.rounded(bits) }).collect())
    };
    (2..32).find_map(with_precision).unwrap_or_else(|| needs.iter().map(|need| need.rounded(u64::BITS)).collect())
}
