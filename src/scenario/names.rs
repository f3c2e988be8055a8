//! Words for the state of a slide.

named! {
    Zoom { Heads = "heads", Grid = "grid", Cell = "cell" }
}

named! {
    /// What a grid's cells show.
    Cells { Weights = "weights", Scores = "scores", Gradients = "gradients" }
}

named! {
    /// What runs along a chart.
    Axis { Step = "step", Length = "length" }
}
