//! A grid of bytes, from a file or from a formula.

use std::path::Path;

use anyhow::{Context, Result, ensure};

const MAX_POINTS: u64 = 1 << 31;

pub struct Volume {
    pub dims: [u32; 3],
    pub bytes: Vec<u8>,
}

pub fn parse_dims(text: &str) -> Result<[u32; 3]> {
    let numbers: Option<Vec<u32>> = text.split([',', 'x']).map(|number| number.trim().parse().ok()).collect();
    let dims: [u32; 3] =
        numbers.and_then(|numbers| numbers.try_into().ok()).context("it must be three whole numbers")?;
    let points = dims.iter().fold(1, |points: u64, &dim| points.saturating_mul(dim.into()));
    ensure!((1..=MAX_POINTS).contains(&points), "a volume has 1 to {MAX_POINTS} points");
    Ok(dims)
}

impl Volume {
    pub fn read(path: &Path, dims @ [x, y, z]: [u32; 3]) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (found, points) = (bytes.len(), (x * y * z) as usize);
        ensure!(
            found == points,
            "{} has {found} bytes, but {x},{y},{z} needs {points}, one for each point",
            path.display()
        );
        Ok(Self { dims, bytes })
    }

    /// A ball cut from a thick gyroid. Its surface is at 128.
    pub fn gyroid_ball(dims @ [nx, ny, nz]: [u32; 3]) -> Self {
        let byte_at = |index: u32| {
            let point = [index % nx, index / nx % ny, index / nx / ny];
            let [x, y, z] = [0, 1, 2].map(|axis| ((point[axis] as f32 + 0.5) / dims[axis] as f32 - 0.5) * 18.0);
            let wall = (x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos()).abs() - 0.4;
            let ball = (x * x + y * y + z * z).sqrt() - 8.3;
            let smooth_max = (wall + ball + (wall - ball).hypot(0.3)) / 2.0;
            (128.0 + 160.0 * smooth_max) as u8
        };
        Self { dims, bytes: (0..nx * ny * nz).map(byte_at).collect() }
    }
}
