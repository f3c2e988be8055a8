//! Numbers of any shape.

use crate::limits;
use crate::text::grouped;

pub struct Array {
    pub shape: Vec<usize>,
    /// The last index moves fastest.
    pub numbers: Vec<f32>,
}

/// Refuses a shape past the limit. The error goes after the array's name.
pub fn count_of(shape: &[usize]) -> Result<usize, String> {
    let count = shape.iter().fold(1_usize, |count, size| count.saturating_mul(*size));
    if count > limits::RECORDED_NUMBERS {
        return Err(format!("has the shape {shape:?}, and the limit is {} numbers", grouped(limits::RECORDED_NUMBERS)));
    }
    Ok(count)
}
