//! Parts that several views use.

pub mod answer;
pub mod braille;
pub mod caption;
pub mod chart;
pub mod grid;
pub mod grid_data;
pub mod strip;
pub mod thumbnail;
