//! The residual stream at one token, taken apart into what each part wrote to it (Elhage et al. 2021).
//!
//! The stream is a sum. A norm divides it by one number; hold that number, and the norm treats each term by itself:
//!
//! g (Σ pᵢ − mean) / σ + b = Σ g (pᵢ − meanᵢ) / σ + b
//!
//! So the terms can be followed to the logits one by one, and there they still add up.

use nalgebra::{DMatrix, RowDVector};

use super::embedding::mean_row;
use super::sublayers::{MultiHeadAttention, Sublayer};
use super::{Stack, Transformer};
use crate::nn::layers::LayerNorm;
use crate::nn::{AttentionId, HeadId, Linear, Pass, Point, Side, Site, Stage};
use crate::tensor::{Param, Tape, Var};

/// Something that writes to the residual stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The token's and its position's.
    Embedding,
    Head(HeadId),
    /// Of this layer.
    FeedForward(usize),
    /// The constants of the attentions, the norms and the output layer.
    Bias,
}

type Vector = RowDVector<f32>;

/// The stream as a sum.
struct Terms {
    parts: Vec<(Part, Vector)>,
    bias: Vector,
}

impl Transformer {
    /// Each part's share of what the output layer reads at this row, from a pass that recorded everything.
    pub fn contributions(&self, pass: &mut Pass, row: usize) -> Vec<(Part, Vector)> {
        let stack = self.last_stack();
        let embedding = recorded(pass, self.stream_before(stack.embedding.side, 0), row);
        let mut terms = Terms { bias: Vector::zeros(embedding.len()), parts: vec![(Part::Embedding, embedding)] };
        for (layer, block) in stack.blocks.iter().enumerate() {
            for residual in &block.residuals {
                if !residual.keeps_input {
                    terms.scale(&Vector::zeros(terms.bias.len()));
                }
                match &residual.sublayer {
                    Sublayer::Attention(attention) => {
                        terms.add(Terms::of_heads(pass, attention, residual.output_norm, row));
                    }
                    Sublayer::FeedForward(_) => {
                        terms
                            .parts
                            .push((Part::FeedForward(layer), recorded(pass, Point::SublayerOutput(residual.id), row)));
                    }
                }
                terms.normalise(&pass.tape, residual.sum_norm);
            }
        }
        terms.normalise(&pass.tape, stack.final_norm);
        self.prepare_terms(&mut pass.tape, &mut terms);
        terms.parts.into_iter().chain([(Part::Bias, terms.bias)]).collect()
    }

    /// As `OutputLayer::prepare`. BERT's activation is held as the factor that it multiplies each number by.
    fn prepare_terms(&self, tape: &mut Tape, terms: &mut Terms) {
        if let Some((linear, activation, norm)) = self.output.transform {
            let rows: Vec<Vector> = terms.each().map(|term| term.clone()).collect();
            let projected = times(tape, &DMatrix::from_rows(&rows), linear);
            for (term, row) in terms.each().zip(projected.row_iter()) {
                term.copy_from(&row);
            }
            terms.add_constant(tape, linear.bias);
            let whole = terms.sum();
            let input = tape.constant_rows(std::iter::once(whole.as_slice()), whole.len());
            let output = tape.activate(input, activation);
            let output = Vector::from_row_slice(tape.value(output).data());
            terms.scale(&output.zip_map(&whole, |output, input| if input == 0.0 { 0.0 } else { output / input }));
            terms.normalise(tape, norm);
        }
        terms.scale(&Vector::repeat(terms.bias.len(), self.output.scale.unwrap_or(1.0)));
    }

    /// The logit lens (nostalgebraist 2020): rows of the stream, as if the remaining layers were not there.
    pub fn finish_early(&self, tape: &mut Tape, stream: &DMatrix<f32>) -> Var {
        let x = tape.constant_matrix(stream);
        self.last_stack().final_norm.map_or(x, |norm| norm.forward(tape, x))
    }

    /// The output layer without its bias, for what one part alone adds to every logit.
    pub fn logits_of(&self, tape: &mut Tape, features: &Vector) -> Vec<f32> {
        times(tape, &DMatrix::from_rows(std::slice::from_ref(features)), self.output.layer).as_slice().to_vec()
    }

    /// (w, b), where w · features + b is the mean logit of these tokens.
    pub fn mean_logit(&self, tape: &mut Tape, tokens: std::ops::Range<usize>) -> (Vector, f32) {
        let Linear { weight, bias, .. } = self.output.layer;
        let constant: f32 = bias.map_or(0.0, |bias| tape.vector(bias)[tokens.clone()].iter().sum());
        (mean_row(tape, weight, tokens.clone()), constant / tokens.len() as f32)
    }

    /// In the stack that reads the input: these tokens' embeddings, and the mean of the whole vocabulary's.
    pub fn embeddings_and_mean(&self, tape: &mut Tape, ids: &[usize]) -> (DMatrix<f32>, Vector) {
        self.encoder.as_ref().unwrap_or(self.last_stack()).embedding.rows_and_mean(tape, ids)
    }

    /// The stack whose stream the output layer reads.
    pub fn last_side(&self) -> Side {
        self.last_stack().embedding.side
    }

    /// The stack that reads the input.
    pub fn first_side(&self) -> Side {
        if self.encoder.is_some() { Side::Source } else { Side::Target }
    }

    /// W_O of this attention.
    pub fn output_projection(&self, id: AttentionId) -> Option<Linear> {
        let stack = if id.site == Site::Encoder { &self.encoder } else { &self.decoder };
        stack.as_ref()?.blocks[id.layer].residuals.iter().find_map(|residual| match &residual.sublayer {
            Sublayer::Attention(heads) if heads.attention.id == id => Some(heads.output),
            _ => None,
        })
    }

    pub fn depth(&self, side: Side) -> usize {
        self.config.depth(side)
    }

    pub fn stream_before(&self, side: Side, layer: usize) -> Point {
        let stack = [&self.encoder, &self.decoder][side].as_ref().expect("a stack with layers");
        Point::ResidualBefore(stack.blocks[layer].residuals[0].id)
    }

    /// In the last stack.
    pub fn stream_after(&self, layer: usize) -> Point {
        let residuals = &self.last_stack().blocks[layer].residuals;
        Point::ResidualAfter(residuals[residuals.len() - 1].id)
    }

    fn last_stack(&self) -> &Stack {
        self.decoder.as_ref().or(self.encoder.as_ref()).expect("one stack or the other")
    }
}

impl Terms {
    /// Concat(head₁, …, head_h) W_O = Σ headᵢ W_Oᵢ, where W_Oᵢ is the part of W_O that reads head i.
    fn of_heads(pass: &mut Pass, sublayer: &MultiHeadAttention, norm: Option<LayerNorm>, row: usize) -> Self {
        let attention = &sublayer.attention;
        let joined = recorded(pass, attention.point(Stage::Concatenated), row);
        let width = joined.len() / attention.heads;
        let own_columns = |head, column| if column / width == head { joined[column] } else { 0.0 };
        let outputs =
            times(&mut pass.tape, &DMatrix::from_fn(attention.heads, joined.len(), own_columns), sublayer.output);
        let parts = attention.head_ids().map(|id| (Part::Head(id), outputs.row(id.head).into_owned())).collect();
        let mut terms = Self { parts, bias: Vector::zeros(outputs.ncols()) };
        terms.add_constant(&pass.tape, sublayer.output.bias);
        terms.normalise(&pass.tape, norm);
        terms
    }

    fn add(&mut self, more: Self) {
        self.parts.extend(more.parts);
        self.bias += more.bias;
    }

    fn normalise(&mut self, tape: &Tape, norm: Option<LayerNorm>) {
        let Some(norm) = norm else { return };
        for term in self.each().filter(|_| norm.rule.centres) {
            term.add_scalar_mut(-term.mean());
        }
        let whole = self.sum();
        let deviation = (whole.norm_squared() / whole.len() as f32 + norm.rule.epsilon).sqrt();
        self.scale(&(Vector::from_row_slice(tape.vector(norm.gain)) / deviation));
        self.add_constant(tape, norm.bias);
    }

    fn scale(&mut self, factors: &Vector) {
        for term in self.each() {
            term.component_mul_assign(factors);
        }
    }

    fn add_constant(&mut self, tape: &Tape, bias: Option<Param>) {
        if let Some(bias) = bias {
            self.bias += Vector::from_row_slice(tape.vector(bias));
        }
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Vector> {
        self.parts.iter_mut().map(|(_, term)| term).chain([&mut self.bias])
    }

    fn sum(&self) -> Vector {
        self.parts.iter().fold(self.bias.clone(), |sum, (_, term)| sum + term)
    }
}

fn recorded(pass: &Pass, point: Point, row: usize) -> Vector {
    pass.rows_at(point).row(row).into_owned()
}

/// x Wᵀ, with no bias.
fn times(tape: &mut Tape, x: &DMatrix<f32>, layer: Linear) -> DMatrix<f32> {
    let x = tape.constant_matrix(x);
    let y = Linear { bias: None, ..layer }.forward(tape, x);
    tape.value(y).to_nalgebra()
}
