//! Tokens and their positions, as vectors.

use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;

use nalgebra::{DMatrix, RowDVector};

use crate::limits;
use crate::nn::hooks::At;
use crate::nn::layers::LayerNorm;
use crate::nn::tensors::Init;
use crate::nn::{Pass, Point, Positions, Sequences, Side, Tensors, TransformerConfig};
use crate::tensor::{Layout, Param, Tape, Var};

#[derive(Clone, Copy)]
pub struct Embedding {
    pub side: Side,
    /// [vocabulary, d_model]
    pub table: Param,
    is_scaled: bool,
    /// BERT's [segments, d_model], with a row for each text of a pair.
    segments: Option<Param>,
    norm: Option<LayerNorm>,
}

impl Embedding {
    /// √d_model × table[id]: [tokens, d_model]
    pub fn forward(&self, pass: &mut Pass, ids: &[usize], layout: &Rc<Layout>) -> Var {
        let x = scaled_rows(&mut pass.tape, self.table, ids.to_vec(), self.is_scaled);
        pass.hook(At { point: Point::TokenEmbeddings(self.side), layout: Some(layout) }, x)
    }

    pub fn normalised(&self, pass: &mut Pass, mut x: Var, segments: &[usize]) -> Var {
        if let Some(table) = self.segments {
            let segments = pass.tape.look_up(table, segments.to_vec());
            x = pass.tape.add(x, segments);
        }
        self.norm.map_or(x, |norm| norm.forward(&mut pass.tape, x))
    }

    pub fn rows_and_mean(&self, tape: &mut Tape, ids: &[usize]) -> (DMatrix<f32>, RowDVector<f32>) {
        let scale = if self.is_scaled { (self.table.cols as f32).sqrt() } else { 1.0 };
        let rows = tape.look_up(self.table, ids.to_vec());
        (tape.value(rows).to_nalgebra() * scale, mean_row(tape, self.table, 0..self.table.rows) * scale)
    }

    pub fn new(config: &TransformerConfig, side: Side, vocabulary: usize, tensors: &mut Tensors) -> Self {
        let name = ["source_embedding", "target_embedding"][side];
        Self {
            side,
            table: new_table(name, vocabulary, config.d_model, tensors),
            is_scaled: config.scale_embeddings,
            segments: config.extras.segments.map(|segments| new_table("segments", segments, config.d_model, tensors)),
            norm: config.extras.norms_embeddings.then(|| LayerNorm::new(config, "embedding_norm", tensors)),
        }
    }

    pub fn on(self, side: Side) -> Self {
        Self { side, ..self }
    }
}

pub enum PositionEmbedding {
    None,
    /// [max_positions, d_model]
    Learned {
        table: Param,
        is_scaled: bool,
        padding_id: Option<usize>,
    },
    /// Each position's row is worked out when first needed.
    Sinusoidal {
        d_model: usize,
        rows: Vec<OnceLock<Vec<f32>>>,
    },
}

impl PositionEmbedding {
    /// x + position. The layout says at which position each sequence starts.
    pub fn add_to(&self, pass: &mut Pass, x: Var, side: Side, tokens: &Sequences, layout: &Layout) -> Var {
        let positions: Vec<usize> = layout.positions().collect();
        let embedded = match self {
            Self::None => return x,
            Self::Learned { table, is_scaled, padding_id } => {
                let rows = padding_id.map_or(positions, |id| counted_after(id, tokens));
                scaled_rows(&mut pass.tape, *table, rows, *is_scaled)
            }
            Self::Sinusoidal { d_model, rows } => {
                let row = |&position: &usize| rows[position].get_or_init(|| sinusoids(position, *d_model)).as_slice();
                pass.tape.constant_rows(positions.iter().map(row), *d_model)
            }
        };
        let embedded = pass.hook(Point::PositionEmbeddings(side), embedded);
        pass.tape.add(x, embedded)
    }

    pub fn new(config: &TransformerConfig, tensors: &mut Tensors) -> Self {
        let (d_model, padding_id) = (config.d_model, config.extras.padding_id);
        match config.positions {
            Positions::None | Positions::Rope | Positions::Alibi | Positions::Relative => Self::None,
            Positions::Learned => Self::Learned {
                table: new_table(
                    "positions",
                    config.max_positions + padding_id.map_or(0, |id| id + 1),
                    d_model,
                    tensors,
                ),
                padding_id,
                is_scaled: config.scale_embeddings,
            },
            Positions::Sinusoidal => Self::Sinusoidal { d_model, rows: vec![OnceLock::new(); limits::POSITIONS] },
        }
    }
}

/// RoBERTa's rows of the table: a padding token has its id's, and the others count on from there.
fn counted_after(padding_id: usize, tokens: &Sequences) -> Vec<usize> {
    let row = |last: &mut usize, &id: &usize| {
        *last += usize::from(id != padding_id);
        Some(if id == padding_id { id } else { *last })
    };
    (0..tokens.len()).flat_map(|example| tokens.of(example).iter().scan(padding_id, row)).collect()
}

pub fn mean_row(tape: &mut Tape, table: Param, rows: Range<usize>) -> RowDVector<f32> {
    let mut sum = RowDVector::zeros(table.cols);
    for first in rows.clone().step_by(256) {
        let some = tape.look_up(table, (first..rows.end.min(first + 256)).collect());
        sum += tape.value(some).transposed().column_sum().transpose();
        tape.rewind(some);
    }
    sum / rows.len() as f32
}

/// Vaswani et al. 2017, section 3.5: PE(pos, 2i) = sin(pos / 10000^(2i / d_model)), and cos at 2i + 1.
fn sinusoids(position: usize, d_model: usize) -> Vec<f32> {
    let value = |column: usize| {
        let two_i = column - column % 2;
        let angle = position as f64 / 10_000_f64.powf(two_i as f64 / d_model as f64);
        if column == two_i { angle.sin() } else { angle.cos() }
    };
    (0..d_model).map(|column| value(column) as f32).collect()
}

/// Section 3.4: a table's rows are multiplied by √d_model. Most later models leave that out.
fn scaled_rows(tape: &mut Tape, table: Param, rows: Vec<usize>, is_scaled: bool) -> Var {
    let rows = tape.look_up(table, rows);
    if is_scaled { tape.scale(rows, (table.cols as f32).sqrt()) } else { rows }
}

/// Its numbers start small enough to have a spread of 1 once they are scaled.
fn new_table(name: &str, rows: usize, d_model: usize, tensors: &mut Tensors) -> Param {
    tensors.matrix(format!("{name}.weight"), rows, d_model, Init::Normal((d_model as f32).sqrt().recip()))
}
