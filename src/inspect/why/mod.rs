//! Why this token? One figure, and three ways to account for it: contributions, the lens and patching.

mod lens;
mod patching;

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::{DMatrix, RowDVector};

pub use lens::{Guess, Pushes};

use super::{Checkpoint, check_fits, check_memory};
use crate::error::Result;
use crate::nn::{Batch, Hook, Padding, Part, Pass, Point, Recording, Side, Stage, Transformer};
use crate::tensor::{Buffers, Tape};
use crate::tokens::Example;

/// The question, as it is typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Why {
    /// In the answer.
    pub position: usize,
    pub against: Option<String>,
    pub patch_from: Option<String>,
}

/// The same, as tokens.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub example: Example,
    pub padding: Padding,
    pub position: usize,
    pub token: usize,
    /// None is the mean of all tokens.
    pub against: Option<usize>,
    /// The other input, with the same target.
    pub other: Option<Example>,
}

impl Subject {
    pub fn logit_difference(&self, logits: &[f32]) -> f32 {
        let mean = || (logits.iter().copied().map(f64::from).sum::<f64>() / logits.len() as f64) as f32;
        logits[self.token] - self.against.map_or_else(mean, |against| logits[against])
    }
}

pub struct Contribution {
    pub part: Part,
    pub value: f32,
    /// What it adds to the output layer's input.
    features: RowDVector<f32>,
}

/// Each attention's contexts, and the stream between layers: [positions, width].
pub type Activations = HashMap<Point, Arc<DMatrix<f32>>>;

/// What one pass left to patch from.
pub struct ActivationCache {
    pub logit_difference: f32,
    activations: Activations,
}

pub struct Explanation {
    pub subject: Subject,
    /// The position in the last stack that predicts the token.
    pub row: usize,
    /// How many of that stack's positions bear on it.
    pub positions: usize,
    pub own: ActivationCache,
    pub other: Option<ActivationCache>,
    /// In the order they run. None without a residual stream.
    pub contributions: Vec<Contribution>,
}

impl Explanation {
    pub fn contribution(&self, part: Part) -> Option<&Contribution> {
        self.contributions.iter().find(|contribution| contribution.part == part)
    }

    pub fn sum(&self, is_counted: impl Fn(Part) -> bool) -> f32 {
        self.contributions.iter().filter(|one| is_counted(one.part)).fold(0.0, |sum, one| sum + one.value)
    }
}

impl Checkpoint {
    pub fn explain(&self, subject: Subject, hooks: &[Hook]) -> Result<Explanation> {
        check_fits(&self.model, &self.tokenizer, &subject.example, subject.padding)?;
        check_memory(&self.model, self.tokenizer.longest([&subject.example]).max(subject.padding.to), 1.0)?;
        let mut buffers = Buffers::default();
        let batch = self.tokenizer.batch([&subject.example], subject.padding);
        let row = batch.masked_positions.as_ref().map_or_else(
            || batch.first_labelled(0) + subject.position,
            |masked_positions| masked_positions[subject.position],
        );
        let mut pass = self.pass(hooks, &mut buffers);
        let own = self.recollect(&mut pass, &batch, &subject);
        let contributions = match self.model.as_transformer() {
            Some(transformer) => self.contributions(transformer, &mut pass, &subject, row),
            None => Vec::new(),
        };
        drop(pass);
        let other = subject.other.as_ref().map(|other| {
            self.recollect(
                &mut self.pass(hooks, &mut buffers),
                &self.tokenizer.batch([other], subject.padding),
                &subject,
            )
        });
        if !std::iter::once(&own).chain(&other).all(|one| one.logit_difference.is_finite()) {
            return Err(self.not_finite());
        }
        let positions = if batch.masked_positions.is_some() { batch.prefix.real[0] } else { row + 1 };
        Ok(Explanation { subject, row, positions, own, other, contributions })
    }

    /// What an intervention can patch from: one pass with no hooks.
    pub fn activations(&self, example: &Example) -> Activations {
        let mut buffers = Buffers::default();
        let mut pass = self.pass(&[], &mut buffers);
        pass.record(Recording::Everything);
        let batch = self.tokenizer.batch([example], self.model.padding_to(0));
        let memory = self.model.encode(&mut pass, &batch);
        self.model.labelled_features(&mut pass, memory.as_ref(), &batch);
        self.recorded_activations(&pass)
    }

    fn recollect(&self, pass: &mut Pass, batch: &Batch, subject: &Subject) -> ActivationCache {
        pass.record(Recording::Everything);
        let logit_difference = self.logit_differences(pass, batch, subject)[0];
        ActivationCache { logit_difference, activations: self.recorded_activations(pass) }
    }

    /// For each example of the batch. Only the rows that are asked about go through the output layer.
    fn logit_differences(&self, pass: &mut Pass, batch: &Batch, subject: &Subject) -> Vec<f32> {
        let memory = self.model.encode(pass, batch);
        let features = self.model.labelled_features(pass, memory.as_ref(), batch);
        let features =
            pass.tape.gather(features, batch.label_spans.iter().map(|span| span.start + subject.position).collect());
        let logits = self.model.logits(pass, features);
        let logits = pass.tape.value(logits);
        (0..logits.rows()).map(|row| subject.logit_difference(logits.row(row))).collect()
    }

    fn recorded_activations(&self, pass: &Pass) -> Activations {
        let mut points: Vec<Point> = self.model.attentions().iter().map(|one| one.point(Stage::Context)).collect();
        if let Some(transformer) = self.model.as_transformer() {
            for side in Side::BOTH {
                points.extend((0..transformer.depth(side)).map(|layer| transformer.stream_before(side, layer)));
            }
            points.extend((0..transformer.depth(transformer.last_side())).map(|layer| transformer.stream_after(layer)));
        }
        points.into_iter().map(|point| (point, Arc::new(pass.rows_at(point)))).collect()
    }

    fn contributions(
        &self,
        transformer: &Transformer,
        pass: &mut Pass,
        subject: &Subject,
        row: usize,
    ) -> Vec<Contribution> {
        let (direction, constant) = self.direction(transformer, &mut pass.tape, subject);
        let contribution = |(part, features): (Part, RowDVector<f32>)| {
            let value = features.dot(&direction) + if part == Part::Bias { constant } else { 0.0 };
            Contribution { part, value, features }
        };
        transformer.contributions(pass, row).into_iter().map(contribution).collect()
    }

    /// (w, b), where the logit difference is w · features + b.
    fn direction(&self, transformer: &Transformer, tape: &mut Tape, subject: &Subject) -> (RowDVector<f32>, f32) {
        let rivals = subject.against.map_or(0..self.model.output_size(), |against| against..against + 1);
        let [own, rival] =
            [subject.token..subject.token + 1, rivals].map(|tokens| transformer.mean_logit(tape, tokens));
        (own.0 - rival.0, own.1 - rival.1)
    }
}
