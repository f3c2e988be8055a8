//! Words for the state of a slide.

named! {
    /// `heads` is the overview where there are many, and tiles otherwise.
    Zoom { Heads = "heads", Overview = "overview", Tiles = "tiles", Grid = "grid", Cell = "cell" }
}

named! {
    /// What a grid's cells show.
    Cells { Weights = "weights", Scores = "scores", Gradients = "gradients", Change = "change" }
}

named! {
    /// What runs along a chart.
    Axis { Step = "step", Length = "length", TargetLength = "target_length" }
}

named! {
    /// One of the ways that a view can draw its subject.
    Picture {
        Grid = "grid", Words = "words", Lines = "lines",
        Table = "table", Arrows = "arrows", Rotation = "rotation", Blocks = "blocks",
        Map = "map", Numbers = "numbers", Shapes = "shapes", Vector = "vector", Wirings = "wirings",
        Contributions = "contributions", Lens = "lens", Patches = "patches", Stream = "stream", Paths = "paths", Tokens = "tokens",
        Adapter = "adapter",
    }
}

named! {
    /// A framed part of a view.
    PanelName {
        Curves = "curves", Measures = "measures", Attention = "attention", Answers = "answers", Heads = "heads",
        Table = "table", Terms = "terms", Numbers = "numbers", Keys = "keys", Values = "values",
        Map = "map", Phase = "phase", Grids = "grids",
        Answer = "answer", NextToken = "next_token", Beam = "beam", Cache = "cache", Rotation = "rotation",
        Overview = "overview", Question = "question", Parts = "parts", Largest = "largest", Lens = "lens",
        Pushes = "pushes",
    }
}

impl PanelName {
    /// The panels to show for the whole of this one.
    pub fn with_its_parts(self) -> Vec<Self> {
        if self == Self::Table { vec![Self::Table, Self::Values] } else { vec![self] }
    }
}

named! {
    /// A part of the map.
    BoxName {
        Input = "input", Encoder = "encoder", Decoder = "decoder", Output = "output", Summary = "summary",
        Query = "query", Attention = "attention", Context = "context", AttentionLayer = "attention_layer",
        SelfAttention = "self_attention", CrossAttention = "cross_attention", FeedForward = "feed_forward",
        Residual = "residual", Memory = "memory",
    }
}

named! {
    /// What writes to the residual stream.
    PartName { Embedding = "embedding", Head = "head", FeedForward = "feed_forward", Bias = "bias" }
}
