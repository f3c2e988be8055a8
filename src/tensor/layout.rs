//! Which queries may look at which keys, and where their scores lie.
//!
//! A batch holds its examples' tokens one after another, so padding costs nothing unless it is asked for.

use std::ops::Range;
use std::rc::Rc;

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

/// Which keys a query may see, by their distance from its own position. None is no limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mask {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

impl Mask {
    pub const NONE: Self = Self { before: None, after: None };
    /// No query sees a later key.
    pub const CAUSAL: Self = Self { before: None, after: Some(0) };
}

/// Scores and weights are one long row of numbers: [example][head][query][key, padded].
#[derive(Debug)]
pub struct Layout {
    pub grids: Vec<Grid>,
    pub heads: usize,
    /// How many neighbouring heads share one set of keys and values.
    pub group: usize,
    pub mask: Mask,
    offsets: Vec<Span>,
}

impl Layout {
    pub fn new(grids: Vec<Grid>, heads: usize, mask: Mask) -> Self {
        let offsets = Span::packed(grids.iter().map(|grid| heads * grid.queries.len * grid.stride()));
        Self { grids, heads, group: 1, mask, offsets }
    }

    /// The same grids, for a layer whose mask may be another.
    pub fn with_mask(self: &Rc<Self>, mask: Mask) -> Rc<Self> {
        if mask == self.mask {
            return self.clone();
        }
        Rc::new(Self::new(self.grids.clone(), self.heads, mask).with_kv_heads(self.heads / self.group))
    }

    pub fn with_kv_heads(self, kv_heads: usize) -> Self {
        Self { group: self.heads / kv_heads, ..self }
    }

    #[inline(always)]
    pub fn kv_heads(&self) -> usize {
        self.heads / self.group
    }

    /// Each query's position in its own sequence.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.grids.iter().flat_map(|grid| (grid.first_query..).take(grid.queries.len))
    }

    /// Every (example, head, query).
    pub fn each_row(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.each_head()
            .flat_map(|(example, grid, head)| (0..grid.queries.len).map(move |query| (example, head, query)))
    }

    /// In self-attention, no key is farther than this from its query.
    pub fn farthest(&self) -> usize {
        self.grids.iter().map(|grid| grid.keys.len - 1).max().unwrap_or(0)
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
        let visible = self.visible(grid, query);
        start + visible.start..start + visible.end
    }

    /// The keys that this query sees. Never none: a query in the padding keeps the last real key.
    #[inline(always)]
    pub fn visible(&self, grid: &Grid, query: usize) -> Range<usize> {
        let position = grid.first_query + query;
        let end = self.mask.after.map_or(grid.unmasked, |after| grid.unmasked.min(position + after + 1));
        let start = self.mask.before.map_or(0, |before| position.saturating_sub(before).min(end - 1));
        start..end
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
