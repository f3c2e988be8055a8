//! Vectors of any width as points on a plane.

use nalgebra::{DMatrix, DVector};

/// Two directions at right angles, each of length 1. A point is a vector's dot product with each.
pub struct Plane {
    across: DVector<f32>,
    up: DVector<f32>,
}

impl Plane {
    /// For vectors of two numbers.
    pub fn as_it_is() -> Self {
        Self { across: DVector::from_vec(vec![1.0, 0.0]), up: DVector::from_vec(vec![0.0, 1.0]) }
    }

    /// Across is the query's direction. Up is the one in which the keys, a row each, otherwise differ most.
    pub fn along(query: DVector<f32>, keys: &DMatrix<f32>) -> Self {
        let across = unit(query);
        let up = main_direction(without(centred(keys), &across));
        Self { across, up }
    }

    /// The two directions in which the rows differ most.
    pub fn widest(rows: &DMatrix<f32>) -> Self {
        Self::along(main_direction(centred(rows)), rows)
    }

    pub fn point(&self, vectors: &DMatrix<f32>, row: usize) -> (f32, f32) {
        let vector = vectors.row(row).transpose();
        (vector.dot(&self.across), vector.dot(&self.up))
    }
}

/// Zero stays zero.
fn unit(vector: DVector<f32>) -> DVector<f32> {
    vector.try_normalize(1e-12).unwrap_or(vector * 0.0)
}

fn centred(rows: &DMatrix<f32>) -> DMatrix<f32> {
    let mean = rows.row_mean();
    let centred = DMatrix::from_fn(rows.nrows(), rows.ncols(), |row, column| rows[(row, column)] - mean[column]);
    let largest = centred.amax().max(f32::MIN_POSITIVE);
    centred / largest
}

/// With each row's part along a direction taken away.
fn without(rows: DMatrix<f32>, direction: &DVector<f32>) -> DMatrix<f32> {
    let along = &rows * direction;
    rows - along * direction.transpose()
}

/// The first principal component, by power iteration. The first row is never below 0 on it, so that it does not flip
/// from one step to the next.
fn main_direction(rows: DMatrix<f32>) -> DVector<f32> {
    let longest = rows.row_iter().max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    // What is left of rows that lie on one line is only rounding.
    let Some(longest) = longest.filter(|row| row.norm() > 1e-4) else { return DVector::zeros(rows.ncols()) };
    let direction = (0..24).fold(unit(longest.transpose()), |direction, _| unit(rows.tr_mul(&(&rows * direction))));
    if rows.row(0).transpose().dot(&direction) < 0.0 { -direction } else { direction }
}
