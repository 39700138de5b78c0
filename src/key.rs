//! The types that can be sorted, and their order.

use std::ops::Range;

use crate::element::Element;
use crate::error::{Error, Result, Stage, check_limit};

/// How a key's bits give its order.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
    /// Two words, of which the first counts most.
    Pair,
}

/// A type that can be sorted: `u32`, `i32`, `f32`, `[u32; 2]`, and on devices that have them `u64`, `i64` and `f64`.
///
/// Pairs go by their first word, and then by their second. Floats go by `total_cmp`: negative NaN, minus infinity,
/// `-0.0` before `0.0`, infinity, and NaN last. Two keys are equal if their bits are.
pub trait Key: Element {
    #[doc(hidden)]
    const ENCODING: Encoding;
    /// `u32` or `[u32; 2]`, whichever has its size.
    #[doc(hidden)]
    type Words: Element;
}

macro_rules! keys {
    ($($key:ty => $encoding:ident in $words:ty;)*) => {$(
        impl Key for $key {
            const ENCODING: Encoding = Encoding::$encoding;
            type Words = $words;
        }
    )*};
}

keys! {
    u32 => Unsigned in u32;
    i32 => Signed in u32;
    f32 => Float in u32;
    u64 => Unsigned in [u32; 2];
    i64 => Signed in [u32; 2];
    f64 => Float in [u32; 2];
    [u32; 2] => Pair in [u32; 2];
}

pub(crate) fn mask_of(bits: &Range<u32>) -> u64 {
    ((1u128 << bits.end) - (1 << bits.start)) as u64
}

/// The direction of a sort, and the bits that it goes by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    descends: bool,
    bits: Option<Range<u32>>,
}

impl Order {
    /// Smallest first.
    pub fn ascending() -> Self {
        Self::default()
    }

    /// Largest first. Equal keys still keep their order.
    pub fn descending() -> Self {
        Self { descends: true, bits: None }
    }

    /// Goes by these bits alone, where bit 0 counts least, and those of a negative float are inverted. Each 8 bits fewer save a pass.
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// The bits that it goes by, for keys of type `K`.
    #[track_caller]
    pub(crate) fn checked_bits<K: Key>(&self, operation: &'static str) -> Result<Range<u32>> {
        let key_bits = 8 * size_of::<K>() as u32;
        let bits = self.bits.clone().unwrap_or(0..key_bits);
        check_limit("bits of a key", bits.end.into(), key_bits.into(), "End the range of bits there")?;
        let what = "go by a range of bits that ends before it starts. For the direction, use `Order::descending`";
        (bits.start <= bits.end).then_some(bits).ok_or(Error::Unsupported { stage: Stage::here(operation), what })
    }

    /// For keys as `keys.wgsl` has them: the bits that it goes by, and the flips.
    pub(crate) fn in_words<K: Key>(&self, operation: &'static str) -> Result<([u32; 2], [u32; 4])> {
        let words = |bits: u64| bytemuck::cast::<_, [u32; 2]>(bits << (64 - 8 * size_of::<K>()));
        Ok((words(mask_of(&self.checked_bits::<K>(operation)?)), bytemuck::cast(self.flips::<K>().map(words))))
    }

    /// The bits to flip, in a key without its top bit and in one with, so that keys order as unsigned numbers.
    pub(crate) fn flips<K: Key>(&self) -> [u64; 2] {
        let all = u64::MAX >> (64 - 8 * size_of::<K>());
        let sign = all - all / 2;
        let flips = match K::ENCODING {
            Encoding::Unsigned | Encoding::Pair => [0, 0],
            Encoding::Signed => [sign, sign],
            Encoding::Float => [sign, all],
        };
        flips.map(|flips| if self.descends { flips ^ all } else { flips })
    }
}
