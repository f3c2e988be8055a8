//! Reading published numbers as f32, a vector at a time. Their bytes need not be aligned.

use pulp::Simd;

use super::lanes::{Lanes, WIDEST, Window, width};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    F32,
    F16,
    Bf16,
}

impl Precision {
    pub fn bytes(self) -> usize {
        if self == Self::F32 { 4 } else { 2 }
    }
}

/// One way of storing a number.
pub trait Encoding: Copy {
    const BYTES: usize;

    fn read(bytes: &[u8]) -> f32;

    /// The numbers from this place in a line on. The compiler makes a few vector instructions of the loop.
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, line: &[u8], first: usize) -> Lanes<S> {
        let bytes = &line[first * Self::BYTES..][..S::F32_LANES * Self::BYTES];
        let mut numbers = [0.0; WIDEST];
        for (lane, number) in numbers[..S::F32_LANES].iter_mut().enumerate() {
            *number = Self::read(&bytes[lane * Self::BYTES..]);
        }
        Window::new(simd, 0, S::F32_LANES).load(&numbers)
    }

    #[inline(always)]
    fn one(self, line: &[u8], place: usize) -> f32 {
        Self::read(&line[place * Self::BYTES..])
    }
}

#[derive(Clone, Copy)]
pub struct F32;
#[derive(Clone, Copy)]
pub struct F16;
#[derive(Clone, Copy)]
pub struct Bf16;

impl Encoding for F32 {
    const BYTES: usize = 4;

    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
    }
}

impl Encoding for Bf16 {
    const BYTES: usize = 2;

    /// The top half of an f32.
    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        f32::from_bits(u32::from(u16::from_le_bytes([bytes[0], bytes[1]])) << 16)
    }
}

impl Encoding for F16 {
    const BYTES: usize = 2;

    /// The exponent and the fraction move into place, and 2¹¹² makes up the difference in the exponents' biases.
    #[inline(always)]
    fn read(bytes: &[u8]) -> f32 {
        let bits = u32::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        let size = f32::from_bits((bits & 0x7FFF) << 13) * f32::from_bits((127 + 112) << 23);
        let not_finite = if bits & 0x7C00 == 0x7C00 { 0x7F80_0000 } else { 0 };
        f32::from_bits(size.to_bits() | (bits & 0x8000) << 16 | not_finite)
    }
}

/// Compiles the body for each encoding and instruction set.
macro_rules! with_encoding {
    ($precision:expr, |$simd:ident, $encoding:ident| $body:expr) => {
        match $precision {
            $crate::tensor::Precision::F32 => with_encoding!(@with F32, $simd, $encoding, $body),
            $crate::tensor::Precision::F16 => with_encoding!(@with F16, $simd, $encoding, $body),
            $crate::tensor::Precision::Bf16 => with_encoding!(@with Bf16, $simd, $encoding, $body),
        }
    };
    (@with $kind:ident, $simd:ident, $encoding:ident, $body:expr) => {{
        let $encoding = $crate::tensor::kernels::widen::$kind;
        vectorized!(|$simd| $body)
    }};
}

pub fn widen(precision: Precision, from: &[u8], to: &mut [f32]) {
    with_encoding!(precision, |simd, encoding| widen_line(simd, encoding, from, to));
}

#[inline(always)]
pub fn widen_line<S: Simd>(simd: S, encoding: impl Encoding, from: &[u8], to: &mut [f32]) {
    let lanes = width(simd);
    let whole = to.len() - to.len() % lanes;
    for vector in 0..whole / lanes {
        Window::new(simd, vector * lanes, lanes).store(to, encoding.load(simd, from, vector * lanes));
    }
    for (place, number) in to.iter_mut().enumerate().skip(whole) {
        *number = encoding.one(from, place);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_is_read_as_itself() {
        for bits in 0..=u16::MAX {
            let [found, wanted] = [F16::read(&bits.to_le_bytes()), half::f16::from_bits(bits).to_f32()];
            assert!(found == wanted || (found.is_nan() && wanted.is_nan()), "{bits:x}");
        }
    }
}
