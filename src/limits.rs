//! The sizes past which a file is refused, before the memory is taken.

pub const MIB: usize = 1 << 20;

/// With aliases expanded.
pub const SCENARIO_BYTES: usize = 4 * MIB;
pub const NESTING: usize = 32;
pub const DATA_BYTES: usize = 128 * MIB;
/// One input or target, before it is cut into tokens.
pub const INPUT_BYTES: usize = MIB;
/// On one side of an example.
pub const TOKENS: usize = 512;
/// In one sequence: the longest input, and an answer to it.
pub const POSITIONS: usize = 4 * TOKENS;
/// A beam's width, the samples for one input, and the tokens of one stretch of running text.
pub const GENERATED: usize = 100_000;
pub const VOCABULARY: usize = 50_000;
pub const PARAMETERS: usize = 50_000_000;
/// Room for the most parameters as F64.
pub const WEIGHTS_BYTES: usize = 400 * MIB;
/// Estimated, for all that trains at once.
pub const MEMORY_BYTES: u64 = 4 << 30;
/// Variants × repeats, and forks.
pub const BRANCHES: usize = 64;
pub const STEPS: usize = 10_000_000;
/// All of a saved run, unpacked.
pub const RUN_BYTES: usize = 2047 * MIB;
/// In one array of a recording. One step may have twice as many.
pub const RECORDED_NUMBERS: usize = 1 << 26;
/// One file of a recording: room for the most numbers as F64.
pub const RECORDED_BYTES: usize = 513 * MIB;
pub const RECORDED_HEADS: usize = 4096;
pub const RECORDED_STEPS: usize = 1_000_000_000;
