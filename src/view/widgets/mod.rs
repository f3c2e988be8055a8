//! Parts that several views use.

pub mod answer;
pub mod braille;
pub mod chart;
pub mod grid;
pub mod grid_data;
pub mod strip;
pub mod thumbnail;
