//! Tokens and their positions, as vectors.

use std::sync::OnceLock;

use crate::limits;
use crate::nn::layers::LayerNorm;
use crate::nn::tensors::Init;
use crate::nn::{Pass, Point, Positions, Side, Tensors, TransformerConfig};
use crate::tensor::{Layout, Param, Tape, Var};

#[derive(Clone, Copy)]
pub struct Embedding {
    pub side: Side,
    /// [vocabulary, d_model]
    pub table: Param,
    is_scaled: bool,
    /// BERT's [segments, d_model], with a row for each text of a pair; and its norm.
    finish: Option<(Param, LayerNorm)>,
}

impl Embedding {
    /// √d_model × table[id]: [tokens, d_model]
    pub fn forward(&self, pass: &mut Pass, ids: &[usize]) -> Var {
        let x = scaled_rows(&mut pass.tape, self.table, ids.to_vec(), self.is_scaled);
        pass.hook(Point::TokenEmbeddings(self.side), x)
    }

    pub fn normalised(&self, pass: &mut Pass, x: Var, segments: &[usize]) -> Var {
        let Some((table, norm)) = self.finish else { return x };
        let segments = pass.tape.look_up(table, segments.to_vec());
        let x = pass.tape.add(x, segments);
        norm.forward(&mut pass.tape, x)
    }

    pub fn new(config: &TransformerConfig, side: Side, vocabulary: usize, tensors: &mut Tensors) -> Self {
        let name = ["source_embedding", "target_embedding"][side];
        let table = new_table(name, vocabulary, config.d_model, tensors);
        let finish = config.extras.segments.map(|segments| {
            let table = new_table("segments", segments, config.d_model, tensors);
            (table, LayerNorm::new(config, "embedding_norm", tensors))
        });
        Self { side, table, is_scaled: config.scale_embeddings, finish }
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
    },
    /// Each position's row is worked out when first needed.
    Sinusoidal {
        d_model: usize,
        rows: Vec<OnceLock<Vec<f32>>>,
    },
}

impl PositionEmbedding {
    /// x + position. The layout says at which position each sequence starts.
    pub fn add_to(&self, pass: &mut Pass, x: Var, side: Side, layout: &Layout) -> Var {
        let positions: Vec<usize> = layout.positions().collect();
        let embedded = match self {
            Self::None => return x,
            Self::Learned { table, is_scaled } => scaled_rows(&mut pass.tape, *table, positions, *is_scaled),
            Self::Sinusoidal { d_model, rows } => {
                let row = |&position: &usize| rows[position].get_or_init(|| sinusoids(position, *d_model)).as_slice();
                pass.tape.constant_rows(positions.iter().map(row), *d_model)
            }
        };
        let embedded = pass.hook(Point::PositionEmbeddings(side), embedded);
        pass.tape.add(x, embedded)
    }

    pub fn new(config: &TransformerConfig, tensors: &mut Tensors) -> Self {
        let d_model = config.d_model;
        match config.positions {
            Positions::None | Positions::Rope | Positions::Alibi | Positions::Relative => Self::None,
            Positions::Learned => Self::Learned {
                table: new_table("positions", config.max_positions, d_model, tensors),
                is_scaled: config.scale_embeddings,
            },
            Positions::Sinusoidal => Self::Sinusoidal { d_model, rows: vec![OnceLock::new(); limits::POSITIONS] },
        }
    }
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
