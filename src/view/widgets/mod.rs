//! Parts that several views use.

pub mod answer;
pub mod chart;
pub mod grid;
pub mod strip;
pub mod thumbnail;
