#![deny(unsafe_code)]
pub mod error;
pub mod limits;
pub mod text;
pub mod math;
pub mod scenario;
pub mod task;
pub mod model;
pub mod train;
