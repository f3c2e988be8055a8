//! Entry points for the latency benchmark and the fuzzer. Not a stable interface.

pub mod fuzz;
pub mod latency;
