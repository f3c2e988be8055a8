//! One vector register of numbers, with arithmetic operators, on whichever processor this is.
//!
//! Everything here is `inline(always)`: code that is not inlined into `vectorized!` loses its vector instructions.
#![allow(unsafe_code)]

use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

use pulp::{Arch, MemMask, Simd};

/// The most numbers in one vector on any processor. Rows padded to this need no partial loads.
pub const WIDEST: usize = 16;
pub const CACHE_LINE: usize = 64;

/// The widest instruction set here, unless `ATTNLAB_KERNELS` asks for `avx2` or `portable`.
pub static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("ATTNLAB_KERNELS").as_deref() {
    Ok("portable") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

pub fn kernel_name() -> &'static str {
    match *ARCH {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "portable",
    }
}

/// Compiles the body once for each instruction set, and runs the one chosen at start-up.
macro_rules! vectorized {
    (|$simd:ident| $body:expr) => {
        match *$crate::tensor::kernels::lanes::ARCH {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => vectorized!(@with $simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => vectorized!(@with $simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => vectorized!(@with $simd, $body),
            _ => {
                let $simd = pulp::Scalar;
                vectorized!(@with $simd, $body)
            }
        }
    };
    (@with $simd:ident, $body:expr) => {
        $crate::tensor::kernels::lanes::run_on($simd, #[inline(always)] move || $body)
    };
}

/// The `FnOnce` bound matters: any other kind of closure is called through a shim, which may not be inlined.
#[inline(always)]
pub fn run_on<S: Simd, R>(simd: S, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

/// Runs the body for each vector's worth of `0..len`. The last [`Window`] may be partial.
macro_rules! for_lanes {
    ($simd:ident, $len:expr, |$at:ident| $body:expr) => {{
        let len = $len;
        let width = $crate::tensor::kernels::lanes::width($simd);
        let mut start = 0;
        while start + width <= len {
            let $at = $crate::tensor::kernels::lanes::Window::new($simd, start, width);
            $body;
            start += width;
        }
        if start < len {
            let $at = $crate::tensor::kernels::lanes::Window::new($simd, start, len - start);
            $body;
        }
    }};
}

#[inline(always)]
pub fn width<S: Simd>(_: S) -> usize {
    S::F32_LANES
}

/// How many vectors side by side a tile of six rows has registers for.
#[inline(always)]
pub fn tile_vectors<S: Simd>(_: S) -> usize {
    if S::REGISTER_COUNT >= 32 { 4 } else { 2 }
}

/// Asks for as many bytes as these, from so far beyond them.
#[inline(always)]
pub fn prefetch(bytes: &[u8], ahead: usize) {
    for line in bytes.chunks(CACHE_LINE) {
        prefetch_line(line.as_ptr().wrapping_add(ahead));
    }
}

#[inline(always)]
pub fn prefetch_line<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and may name any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// A mask for the first `count` lanes.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> MemMask<S::m32s> {
    MemMask::new(simd.mask_between_m32s(0, count as u32).mask())
}

/// Up to one vector's worth of positions in a row.
#[derive(Clone, Copy)]
pub struct Window<S> {
    simd: S,
    start: usize,
    count: usize,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn new(simd: S, start: usize, count: usize) -> Self {
        Self { simd, start, count: count.min(S::F32_LANES) }
    }

    /// The same positions, `offset` further along the row.
    #[inline(always)]
    pub fn shifted(self, offset: usize) -> Self {
        Self { start: self.start + offset, ..self }
    }

    /// A full vector from the same start, if a row of `len` numbers has room for one. It stores faster than a part.
    #[inline(always)]
    pub fn widened(self, len: usize) -> Self {
        if self.start + S::F32_LANES <= len { Self { count: S::F32_LANES, ..self } } else { self }
    }

    /// Lanes outside the window are 0.
    #[inline(always)]
    pub fn load(self, row: &[f32]) -> Lanes<S> {
        let from = row[self.start..self.start + self.count].as_ptr();
        // SAFETY: the slicing above checked `count` numbers, and no more are read.
        Lanes(self.simd, unsafe {
            if self.count == S::F32_LANES {
                from.cast::<S::f32s>().read_unaligned()
            } else {
                self.simd.mask_load_ptr_f32s(first_lanes(self.simd, self.count), from)
            }
        })
    }

    #[inline(always)]
    pub fn store(self, row: &mut [f32], value: Lanes<S>) {
        let to = row[self.start..self.start + self.count].as_mut_ptr();
        // SAFETY: the slicing above checked `count` numbers, and no more are written.
        unsafe {
            if self.count == S::F32_LANES {
                to.cast::<S::f32s>().write_unaligned(value.1);
            } else {
                self.simd.mask_store_ptr_f32s(first_lanes(self.simd, self.count), to, value.1);
            }
        }
    }

    #[inline(always)]
    pub fn add_to(self, row: &mut [f32], value: Lanes<S>) {
        self.store(row, self.load(row) + value);
    }

    /// `value` inside the window, `outside` beyond it.
    #[inline(always)]
    pub fn keep(self, value: Lanes<S>, outside: f32) -> Lanes<S> {
        if self.count == S::F32_LANES {
            return value;
        }
        let inside = first_lanes(self.simd, self.count).mask();
        Lanes(self.simd, self.simd.select_f32s(inside, value.1, self.simd.splat_f32s(outside)))
    }
}

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(S, S::f32s);

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes(simd, simd.splat_f32s(value))
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $name for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
        impl<S: Simd> $name<f32> for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(splat(self.0, other))
            }
        }
        impl<S: Simd> $name<Lanes<S>> for f32 {
            type Output = Lanes<S>;
            #[inline(always)]
            fn $method(self, other: Lanes<S>) -> Lanes<S> {
                splat(other.0, self).$method(other)
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: Simd> Lanes<S> {
    /// self × factor + addend
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f32s(self.1, factor.1, addend.1))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.reduce_sum_f32s(self.1)
    }

    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.0.reduce_max_f32s(self.1)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max_f32s(self.1, other.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.abs_f32s(self.1))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0, self.0.sqrt_f32s(self.1))
    }

    /// 0 in the lanes where `test ≤ bound`. A NaN is not hidden.
    #[inline(always)]
    pub fn zero_where_at_most(self, test: Self, bound: f32) -> Self {
        let simd = self.0;
        let small = simd.less_than_or_equal_f32s(test.1, simd.splat_f32s(bound));
        Self(simd, simd.select_f32s(small, simd.splat_f32s(0.0), self.1))
    }

    /// Horner's rule, highest power first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut total = splat(self.0, coefficients[0]);
        for &coefficient in &coefficients[1..] {
            total = total.mul_add(self, splat(self.0, coefficient));
        }
        total
    }

    /// eˣ for x ≤ 0, as 2ⁿ eʳ with x = n ln 2 + r and Taylor's series for the small r.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Adding 1.5 × 2²³ rounds to a whole number, which lands in the low bits; 127 is the exponent's bias.
        const ROUND: f32 = 12_582_912.0 + 127.0;
        const LN_2_HIGH: f32 = 355.0 / 512.0;
        const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
        let simd = self.0;
        let rounded = self.mul_add(splat(simd, std::f32::consts::LOG2_E), splat(simd, ROUND));
        let n = rounded - ROUND;
        let r = n.mul_add(splat(simd, -LN_2_LOW), n.mul_add(splat(simd, -LN_2_HIGH), self));
        let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded.1), simd.splat_u32s(23));
        let series = r.polynomial([1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
        // Smaller results would soon be denormal numbers, which some processors are very slow on.
        (series * Self(simd, simd.transmute_f32s_u32s(power))).zero_where_at_most(self, -60.0)
    }

    /// Lambert's continued fraction x / (1 + x² / (3 + x² / (5 + …))), cut at 21 and multiplied out.
    #[inline(always)]
    pub fn tanh(self) -> Self {
        const FLAT_BEYOND: f32 = 7.4;
        let simd = self.0;
        let x = simd.max_f32s(simd.splat_f32s(-FLAT_BEYOND), self.1);
        let x = Self(simd, simd.min_f32s(simd.splat_f32s(FLAT_BEYOND), x));
        let square = x * x;
        let above = square.polynomial([1.0, 2145.0, 675_675.0, 64_324_260.0, 1.964_187_3e9, 1.374_931e10]);
        let below = square.polynomial([66.0, 45_045.0, 7_567_560.0, 4.135_131e8, 6.547_290_6e9, 1.374_931e10]);
        x * above / below
    }

    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        let half = splat(self.0, 0.5);
        (self * half).tanh().mul_add(half, half)
    }

    /// Abramowitz and Stegun, 26.2.17, whose error is under 1e-7.
    #[inline(always)]
    pub fn normal_cdf(self) -> Self {
        let t = 1.0 / (1.0 + 0.231_641_9 * self.abs());
        let series =
            t * (0.319_381_54 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_255_9 + t * 1.330_274_5))));
        let tail = 0.398_942_3 * (-0.5 * self * self).exp() * series;
        tail + (1.0 - 2.0 * tail).zero_where_at_most(self, 0.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_and_tanh_match_the_standard_library() {
        let inputs: Vec<f32> = (0..5003).map(|i| i as f32 * -0.01).collect();
        let mut exps = inputs.clone();
        let mut tanhs = inputs.clone();
        let x = &inputs;
        let exp = &mut exps;
        let tanh = &mut tanhs;
        vectorized!(|simd| for_lanes!(simd, x.len(), |at| {
            at.store(exp, at.load(x).exp());
            at.store(tanh, at.load(x).tanh());
        }));
        for ((&x, exp), tanh) in inputs.iter().zip(exps).zip(tanhs) {
            assert!((exp / x.exp() - 1.0).abs() < 1e-6, "exp({x}) = {exp}");
            assert!((tanh - x.tanh()).abs() < 1e-6 && tanh >= -1.0, "tanh({x}) = {tanh}");
        }
    }
}
