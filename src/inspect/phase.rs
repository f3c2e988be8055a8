//! The parts of a training step, as a slide or a flag names them.

named! {
    /// The parts of one training step.
    Phase {
        Tokens = "tokens", Embed = "embed", Encode = "encode", Cell = "cell", Query = "query", Scores = "scores",
        Mask = "mask", Softmax = "softmax", Context = "context", Mix = "mix", Residual = "residual",
        FeedForward = "feed_forward", Output = "output", Loss = "loss", Backward = "backward", Clip = "clip",
        Update = "update",
    }
}

/// Which tokens a tensor has a row for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    Source,
    /// What the decoder reads.
    Prefix,
    /// What it writes.
    Output,
    /// One row for the whole input.
    Whole,
}
