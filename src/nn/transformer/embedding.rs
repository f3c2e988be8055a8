//! Tokens and their positions, as vectors.

use std::sync::OnceLock;

use crate::limits;
use crate::nn::batch::Sequences;
use crate::nn::tensors::{Init, Tensors};
use crate::nn::{Pass, Tap};
use crate::scenario::{Positions, TransformerConfig};
use crate::tensor::{Layout, Param, Var};

/// Room for the longest input and the longest answer to it.
const MOST_POSITIONS: usize = 4 * limits::TOKENS;

pub struct Embedding {
    config: TransformerConfig,
    /// For the source and the target.
    tables: [Option<Param>; 2],
    learned: Option<Param>,
    /// Each position's sinusoids, worked out when first needed.
    waves: Vec<OnceLock<Vec<f32>>>,
}

impl Embedding {
    pub fn new(config: &TransformerConfig) -> Self {
        Self { config: config.clone(), tables: [None; 2], learned: None, waves: vec![OnceLock::new(); MOST_POSITIONS] }
    }

    fn table(&self, name: &str, rows: usize, tensors: &mut Tensors) -> Param {
        tensors.matrix(
            format!("{name}.weight"),
            rows,
            self.config.d_model,
            Init::Normal((self.config.d_model as f32).sqrt().recip()),
        )
    }

    pub fn add_table(&mut self, side: usize, vocabulary: usize, tensors: &mut Tensors) -> Param {
        let table = self.table(["source_embedding", "target_embedding"][side], vocabulary, tensors);
        *self.tables[side].insert(table)
    }

    pub fn add_positions(&mut self, tensors: &mut Tensors) {
        self.learned = (self.config.positions == Positions::Learned)
            .then(|| self.table("positions", self.config.max_positions, tensors));
    }

    /// Section 3.5: PE(pos, 2i) = sin(pos / 10000^(2i / d_model)), and cos at 2i + 1.
    fn wave(&self, position: usize) -> &[f32] {
        let value = |column: usize| {
            let angle = position as f64 / 10_000_f64.powf((column - column % 2) as f64 / self.config.d_model as f64);
            (if column.is_multiple_of(2) { angle.sin() } else { angle.cos() }) as f32
        };
        self.waves[position].get_or_init(|| (0..self.config.d_model).map(value).collect())
    }

    /// √d_model × table[id] + position: [tokens, d_model]. The layout says where each sequence starts.
    pub fn forward(&self, pass: &mut Pass, side: usize, tokens: &Sequences, layout: &Layout) -> Var {
        let positions: Vec<usize> =
            layout.grids.iter().flat_map(|grid| (grid.first_query..).take(grid.queries.len)).collect();
        let mut scaled_rows = |table: Param, rows: Vec<usize>| {
            let rows = pass.tape.look_up(table, rows);
            pass.tape.scale(rows, (self.config.d_model as f32).sqrt())
        };
        let mut x = scaled_rows(self.tables[side].expect("a side that is read has a table"), tokens.ids.clone());
        let places = match self.learned {
            Some(table) => Some(scaled_rows(table, positions)),
            None if self.config.positions == Positions::None => None,
            None => Some(pass.tape.given(positions.iter().map(|&position| self.wave(position)), self.config.d_model)),
        };
        pass.note(Tap::Embedded(side), x);
        if let Some(places) = places {
            pass.note(Tap::Positions(side), places);
            x = pass.tape.add(x, places);
        }
        pass.dropout(x, self.config.dropout, &tokens.spans)
    }
}
