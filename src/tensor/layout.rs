//! Which queries may look at which keys, and where their scores lie.
//!
//! A batch holds its examples' tokens one after another, so padding costs nothing unless it is asked for.

use std::ops::Range;

use super::kernels::rows::padded;

/// The rows of one example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: usize,
    pub len: usize,
}

impl Span {
    /// Spans of these lengths, end to end.
    pub fn packed(lengths: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let mut end = 0;
        let next = |len| {
            end += len;
            Self { start: end - len, len }
        };
        lengths.into_iter().map(next).collect()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

/// One example's queries against its keys.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub queries: Span,
    pub keys: Span,
    /// Keys from here on are padding, and masked.
    pub unmasked: usize,
    /// The first query's position in its sequence: not 0 where a decoder goes a token at a time.
    pub first_query: usize,
}

impl Grid {
    /// The distance between rows of scores.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        padded(self.keys.len)
    }
}

/// Scores and weights are one long row of numbers: [example][head][query][key, padded].
#[derive(Debug)]
pub struct Layout {
    pub grids: Vec<Grid>,
    pub heads: usize,
    /// No query sees a later key.
    pub causal: bool,
    offsets: Vec<Span>,
}

impl Layout {
    pub fn new(grids: Vec<Grid>, heads: usize, causal: bool) -> Self {
        let offsets = Span::packed(grids.iter().map(|grid| heads * grid.queries.len * grid.stride()));
        Self { grids, heads, causal, offsets }
    }

    pub fn cells(&self) -> usize {
        self.offsets.last().map_or(0, |last| last.start + last.len)
    }

    /// Where one head's grid for one example lies.
    #[inline(always)]
    pub fn block(&self, example: usize, head: usize) -> Range<usize> {
        let grid = &self.grids[example];
        let len = grid.queries.len * grid.stride();
        Span { start: self.offsets[example].start + head * len, len }.range()
    }

    /// Where the unmasked cells of one query's row lie.
    #[inline(always)]
    pub fn row(&self, example: usize, head: usize, query: usize) -> Range<usize> {
        let grid = &self.grids[example];
        let start = self.block(example, head).start + query * grid.stride();
        start..start + self.visible(grid, query)
    }

    /// How many keys, from the first, this query sees.
    #[inline(always)]
    pub fn visible(&self, grid: &Grid, query: usize) -> usize {
        if self.causal { grid.unmasked.min(grid.first_query + query + 1) } else { grid.unmasked }
    }

    /// Every (example, its grid, head).
    #[inline(always)]
    pub fn each_head(&self) -> impl Iterator<Item = (usize, &Grid, usize)> {
        let examples = self.grids.iter().enumerate();
        examples.flat_map(|(example, grid)| (0..self.heads).map(move |head| (example, grid, head)))
    }

    /// Whether the examples' keys fill `rows` rows end to end.
    pub(super) fn keys_cover(&self, rows: usize) -> bool {
        self.grids.iter().map(|grid| grid.keys.len).sum::<usize>() == rows
    }
}
