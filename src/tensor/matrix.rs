//! A matrix with a row for each token, and views of it as nalgebra matrices.

use nalgebra::{DMatrix, DMatrixView, DVector, Dyn};

use super::kernels::pages;

/// A block of some matrix, or its transpose, without a copy.
/// Copy one before nalgebra multiplies it: its product of small matrices writes out of bounds where rows have a stride.
pub type MatrixView<'a> = DMatrixView<'a, f32, Dyn, Dyn>;

/// How many numbers a block spans from its first to its last. Unsafe code relies on it, so it never wraps round.
#[inline]
pub fn extent(rows: usize, cols: usize, stride: usize) -> usize {
    if rows == 0 || cols == 0 {
        return 0;
    }
    let last_row = (rows - 1).checked_mul(stride);
    last_row.and_then(|start| start.checked_add(cols)).expect("a block's extent fits in memory")
}

/// The `rows` × `cols` block at the start of `data`, whose rows are `stride` apart.
#[inline]
pub fn view(data: &[f32], rows: usize, cols: usize, stride: usize) -> MatrixView<'_> {
    assert!(extent(rows, cols, stride) <= data.len());
    MatrixView::from_slice_with_strides_generic(data, Dyn(rows), Dyn(cols), Dyn(stride), Dyn(1))
}

/// The transpose of [`view`].
#[inline]
pub fn transposed_view(data: &[f32], rows: usize, cols: usize, stride: usize) -> MatrixView<'_> {
    assert!(extent(rows, cols, stride) <= data.len());
    MatrixView::from_slice_with_strides_generic(data, Dyn(cols), Dyn(rows), Dyn(1), Dyn(stride))
}

/// Rows lie one after another, as in PyTorch, from the start of a cache line.
pub struct Matrix {
    store: DVector<f32>,
    start: usize,
    capacity: usize,
    rows: usize,
    cols: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, cols: usize) -> Self {
        let alignment = pages::alignment_for(rows * cols);
        let store = DVector::from_vec(vec![0.0; rows * cols + alignment]);
        let start = store.as_ptr().align_offset(alignment * size_of::<f32>()).min(alignment);
        pages::prefer_large(&store.as_slice()[start..][..rows * cols]);
        Self { store, start, capacity: rows * cols, rows, cols }
    }

    pub fn from_rows(rows: usize, cols: usize, data: &[f32]) -> Self {
        let mut matrix = Self::zeros(rows, cols);
        matrix.data_mut().copy_from_slice(data);
        matrix
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.cols)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Reuses the storage for another shape. The contents are left as they are.
    pub(super) fn reshaped(self, rows: usize, cols: usize) -> Self {
        assert!(rows * cols <= self.capacity());
        Self { rows, cols, ..self }
    }

    /// Takes the storage away, and leaves only the shape.
    pub(super) fn hollow_out(&mut self) -> Self {
        std::mem::replace(self, Self { rows: self.rows, cols: self.cols, ..Self::default() })
    }

    #[inline(always)]
    pub fn data(&self) -> &[f32] {
        &self.store.as_slice()[self.start..][..self.rows * self.cols]
    }

    #[inline(always)]
    pub fn data_mut(&mut self) -> &mut [f32] {
        &mut self.store.as_mut_slice()[self.start..][..self.rows * self.cols]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.store.as_slice()[self.start + row * self.cols..][..self.cols]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.store.as_mut_slice()[self.start + row * self.cols..][..self.cols]
    }

    pub fn view(&self) -> MatrixView<'_> {
        view(self.data(), self.rows, self.cols, self.cols)
    }

    pub fn transposed(&self) -> MatrixView<'_> {
        transposed_view(self.data(), self.rows, self.cols, self.cols)
    }

    pub fn to_nalgebra(&self) -> DMatrix<f32> {
        DMatrix::from_row_slice(self.rows, self.cols, self.data())
    }
}

impl Default for Matrix {
    fn default() -> Self {
        Self { store: DVector::from_vec(Vec::new()), start: 0, capacity: 0, rows: 0, cols: 0 }
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        Self::from_rows(self.rows, self.cols, self.data())
    }
}

/// Where a learned matrix, or a block of one, lies among all of a model's weights. Its gradient lies alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    pub offset: usize,
    pub rows: usize,
    pub cols: usize,
    pub stride: usize,
    /// It lies among the frozen weights, and has no gradient.
    pub is_frozen: bool,
}

impl Param {
    pub fn new(offset: usize, rows: usize, cols: usize) -> Self {
        Self { offset, rows, cols, stride: cols, is_frozen: false }
    }

    pub fn row_block(self, start: usize, rows: usize) -> Self {
        Self { offset: self.offset + start * self.stride, rows, ..self }
    }

    pub fn column_block(self, start: usize, cols: usize) -> Self {
        Self { offset: self.offset + start, cols, ..self }
    }

    /// From its first number to its last.
    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.offset..self.offset + (self.rows - 1) * self.stride + self.cols
    }

    pub fn view(self, weights: &[f32]) -> MatrixView<'_> {
        view(&weights[self.offset..], self.rows, self.cols, self.stride)
    }

    pub fn transposed(self, weights: &[f32]) -> MatrixView<'_> {
        transposed_view(&weights[self.offset..], self.rows, self.cols, self.stride)
    }
}
