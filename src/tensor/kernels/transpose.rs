//! Rows into columns, eight by eight where the processor can.
#![allow(unsafe_code)]

use crate::tensor::matrix::extent;

/// `to[c × to_stride + r] = from[r × from_stride + c]` for a `rows` × `cols` block.
pub fn transpose(from: &[f32], from_stride: usize, (rows, cols): (usize, usize), to: &mut [f32], to_stride: usize) {
    if rows == 0 || cols == 0 {
        return;
    }
    assert!(extent(rows, cols, from_stride) <= from.len() && extent(cols, rows, to_stride) <= to.len());
    #[cfg(target_arch = "x86_64")]
    if rows >= 8 && cols >= 8 && !matches!(*super::lanes::ARCH, pulp::Arch::Scalar) {
        // SAFETY: both vector instruction sets include AVX, and the assertion covers both blocks.
        return unsafe { in_eights(from.as_ptr(), from_stride, (rows, cols), to.as_mut_ptr(), to_stride) };
    }
    for row in 0..rows {
        for col in 0..cols {
            to[col * to_stride + row] = from[row * from_stride + col];
        }
    }
}

/// # Safety
/// The processor has AVX, both blocks are in bounds, and neither side is under 8.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn in_eights(from: *const f32, from_stride: usize, shape: (usize, usize), to: *mut f32, to_stride: usize) {
    use std::arch::x86_64::*;
    // The last block of each direction overlaps the one before it, so there is no ragged edge.
    let starts = |len: usize| (0..len.div_ceil(8)).map(move |block| (8 * block).min(len - 8));
    for row in starts(shape.0) {
        for block in starts(shape.1) {
            for col in [block, block + 4] {
                // SAFETY: row + 8 ≤ rows and col + 4 ≤ cols.
                unsafe {
                    let at = |r: usize| from.add((row + r) * from_stride + col);
                    let a = _mm256_loadu2_m128(at(4), at(0));
                    let b = _mm256_loadu2_m128(at(5), at(1));
                    let c = _mm256_loadu2_m128(at(6), at(2));
                    let d = _mm256_loadu2_m128(at(7), at(3));
                    let ab_low = _mm256_unpacklo_ps(a, b);
                    let ab_high = _mm256_unpackhi_ps(a, b);
                    let cd_low = _mm256_unpacklo_ps(c, d);
                    let cd_high = _mm256_unpackhi_ps(c, d);
                    let out = |c: usize| to.add((col + c) * to_stride + row);
                    _mm256_storeu_ps(out(0), _mm256_shuffle_ps::<0x44>(ab_low, cd_low));
                    _mm256_storeu_ps(out(1), _mm256_shuffle_ps::<0xEE>(ab_low, cd_low));
                    _mm256_storeu_ps(out(2), _mm256_shuffle_ps::<0x44>(ab_high, cd_high));
                    _mm256_storeu_ps(out(3), _mm256_shuffle_ps::<0xEE>(ab_high, cd_high));
                }
            }
        }
    }
}
