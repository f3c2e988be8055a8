//! Parts that several views use.

pub mod answer;
pub mod attention;
pub mod braille;
pub mod caption;
pub mod chart;
pub mod grid;
pub mod grid_data;
pub mod layer_map;
mod lines;
pub mod map;
pub mod scatter;
pub mod strip;
pub mod thumbnail;
pub mod token_row;
pub mod words;
