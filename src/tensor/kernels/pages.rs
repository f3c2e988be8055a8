//! Where a matrix starts in memory. A large one asks Linux for large pages: fresh memory costs a fault for each page,
//! and with small ones that is a twentieth of the time of reading a prompt.

#![allow(unsafe_code)]

use super::lanes::WIDEST;

/// In numbers.
const LARGE_PAGE: usize = (2 << 20) / size_of::<f32>();

/// In numbers, for a matrix of so many.
pub fn alignment_for(count: usize) -> usize {
    if cfg!(target_os = "linux") && count >= LARGE_PAGE { LARGE_PAGE } else { WIDEST }
}

pub fn prefer_large(_numbers: &[f32]) {
    #[cfg(target_os = "linux")]
    if _numbers.len() >= LARGE_PAGE {
        // SAFETY: this advice changes no content, and the range is the slice's own.
        unsafe { libc::madvise(_numbers.as_ptr().cast_mut().cast(), size_of_val(_numbers), libc::MADV_HUGEPAGE) };
    }
}
