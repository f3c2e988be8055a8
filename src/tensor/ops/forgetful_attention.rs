//! softmax(scale Q Kᵀ) V in one go, for when nobody looks at the grids and no gradient is wanted.
//!
//! A few queries' scores are made, used and forgotten while they are in cache, and what the mask hides is skipped.

use crate::tensor::kernels::product::{Onto, product};
use crate::tensor::kernels::rows::uneven_stride;
use crate::tensor::kernels::softmax::one_head;
use crate::tensor::kernels::transpose::transpose;
use crate::tensor::matrix::view;
use crate::tensor::{Grid, Layout, Matrix, Span, Tape, Var, workers};

/// Whole tiles of a product, and too few for it to copy the keys again.
const QUERIES_AT_ONCE: usize = 42;

/// One head's, for one example, each without the other heads' columns between its rows.
struct Attended {
    /// [d_k, keys], already times the scale.
    keys: Matrix,
    /// [keys, d_v]
    values: Matrix,
}

impl Tape<'_> {
    /// Whether the grids are large enough for it to be faster.
    pub fn gains_by_forgetting(layout: &Layout) -> bool {
        layout.grids.iter().any(|grid| grid.queries.len > QUERIES_AT_ONCE)
    }

    pub fn forgetful_attention(&mut self, [queries, keys, values]: [Var; 3], scale: f32, layout: &Layout) -> Var {
        let mut context = self.blank((self.value(queries).rows(), self.value(values).cols() * layout.group));
        let [queries, keys, values] = [queries, keys, values].map(|var| self.value(var));
        let kv_heads = layout.kv_heads();
        let owners = layout.grids.iter().flat_map(|grid| (0..kv_heads).map(move |head| (grid.keys, head)));
        let attended = workers::map(owners, |(rows, head)| Attended::of([keys, values], rows, head, kv_heads, scale));
        let blocks = || {
            layout
                .each_head()
                .flat_map(|(example, grid, head)| blocks_of(grid).map(move |block| (example, block, head)))
        };
        let parts = workers::map(blocks(), |(example, block, head)| {
            attended[example * kv_heads + head / layout.group].attend(queries, head, &block, layout)
        });
        for ((_, block, head), part) in blocks().zip(parts) {
            for (own, row) in block.queries.range().enumerate() {
                context.row_mut(row)[head * part.cols()..][..part.cols()].copy_from_slice(part.row(own));
            }
        }
        self.constant(context)
    }
}

fn blocks_of(grid: &Grid) -> impl Iterator<Item = Grid> {
    (0..grid.queries.len).step_by(QUERIES_AT_ONCE).map(|first| Grid {
        queries: Span { start: grid.queries.start + first, len: QUERIES_AT_ONCE.min(grid.queries.len - first) },
        first_query: grid.first_query + first,
        ..*grid
    })
}

impl Attended {
    fn of([keys, values]: [&Matrix; 2], rows: Span, head: usize, kv_heads: usize, scale: f32) -> Self {
        let [d_k, d_v] = [keys, values].map(|all| all.cols() / kv_heads);
        let stride = uneven_stride(rows.len);
        let mut own = Self { keys: Matrix::zeros(d_k, stride), values: Matrix::zeros(rows.len, d_v) };
        let first = &keys.data()[rows.start * keys.cols() + head * d_k..];
        transpose(first, keys.cols(), (rows.len, d_k), own.keys.data_mut(), stride);
        for number in own.keys.data_mut() {
            *number *= scale;
        }
        for (key, row) in rows.range().enumerate() {
            own.values.row_mut(key).copy_from_slice(&values.row(row)[head * d_v..][..d_v]);
        }
        own
    }

    /// [the block's queries, d_v]
    fn attend(&self, queries: &Matrix, head: usize, block: &Grid, layout: &Layout) -> Matrix {
        let (count, d_k, d_v) = (block.queries.len, self.keys.rows(), self.values.cols());
        let seen = layout.visible(block, 0).start..layout.visible(block, count - 1).end;
        let block = &Grid { keys: Span { len: seen.end, ..block.keys }, ..*block };
        let stride = block.stride();
        let [mut scores, mut weights] = [(); 2].map(|()| Matrix::zeros(count, stride));
        let own =
            view(&queries.data()[block.queries.start * queries.cols() + head * d_k..], count, d_k, queries.cols());
        let keys = view(&self.keys.data()[seen.start..], d_k, seen.len(), self.keys.cols());
        product(own, keys, Onto::Zero, &mut scores.data_mut()[seen.start..], stride);
        let (from, to) = (scores.data(), weights.data_mut());
        vectorized!(|simd| one_head(simd, layout, block, from, to, &mut Vec::new()));
        let mut context = Matrix::zeros(count, d_v);
        let values = view(&self.values.data()[seen.start * d_v..], seen.len(), d_v, d_v);
        product(
            view(&weights.data()[seen.start..], count, seen.len(), stride),
            values,
            Onto::Zero,
            context.data_mut(),
            d_v,
        );
        context
    }
}
