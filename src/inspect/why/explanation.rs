//! The question, the passes that answer it, and each part's contribution.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::{DMatrix, RowDVector};

use crate::error::Result;
use crate::inspect::{Checkpoint, check_fits, check_memory};
use crate::nn::{Batch, Hook, Padding, Part, Pass, Point, Recording, Side, Stage, Transformer};
use crate::tensor::{Buffers, Tape, Var};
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
    pub(super) features: RowDVector<f32>,
}

/// (w, b), where the logit difference is w · features + b. With it, no other logit need be computed.
pub(super) type Direction = (RowDVector<f32>, f32);

/// Each attention's contexts, keys and values, and the stream between layers: [positions, width].
pub type Activations = HashMap<Point, Arc<DMatrix<f32>>>;

/// What one pass left to patch from.
pub struct ActivationCache {
    pub logit_difference: f32,
    pub(super) activations: Activations,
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
    pub(super) direction: Option<Direction>,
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
        let transformer = self.model.as_transformer();
        let direction = transformer.map(|transformer| self.direction(transformer, &mut pass.tape, &subject));
        let recollect = |pass: &mut Pass, batch: &Batch| {
            pass.record(Recording::Everything);
            let features = self.asked_features(pass, batch, &subject);
            let logit_difference = self.logit_differences(pass, features, &subject, direction.as_ref())[0];
            ActivationCache { logit_difference, activations: self.recorded_activations(pass) }
        };
        let own = recollect(&mut pass, &batch);
        let contributions = transformer
            .zip(direction.as_ref())
            .map(|(model, direction)| contributions(model, &mut pass, direction, row));
        drop(pass);
        let of_other =
            |other| recollect(&mut self.pass(hooks, &mut buffers), &self.tokenizer.batch([other], subject.padding));
        let other = subject.other.as_ref().map(of_other);
        if !std::iter::once(&own).chain(&other).all(|one| one.logit_difference.is_finite()) {
            return Err(self.not_finite());
        }
        let positions = if batch.masked_positions.is_some() { batch.prefix.real[0] } else { row + 1 };
        Ok(Explanation {
            subject,
            row,
            positions,
            own,
            other,
            contributions: contributions.unwrap_or_default(),
            direction,
        })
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

    /// For each example of the batch, those of the one row that is asked about.
    pub(super) fn asked_features(&self, pass: &mut Pass, batch: &Batch, subject: &Subject) -> Var {
        let memory = self.model.encode(pass, batch);
        let features = self.model.labelled_features(pass, memory.as_ref(), batch);
        pass.tape.gather(features, batch.label_spans.iter().map(|span| span.start + subject.position).collect())
    }

    /// For each row of the features.
    pub(super) fn logit_differences(
        &self,
        pass: &mut Pass,
        features: Var,
        subject: &Subject,
        direction: Option<&Direction>,
    ) -> Vec<f32> {
        let output = if direction.is_some() {
            self.model.output_features(pass, features)
        } else {
            self.model.logits(pass, features)
        };
        let output = pass.tape.value(output);
        let of_row = |row: &[f32]| match direction {
            Some((direction, constant)) => RowDVector::from_row_slice(row).dot(direction) + constant,
            None => subject.logit_difference(row),
        };
        (0..output.rows()).map(|row| of_row(output.row(row))).collect()
    }

    fn recorded_activations(&self, pass: &Pass) -> Activations {
        let mut points: Vec<Point> = self.model.attentions().iter().map(|one| one.point(Stage::Context)).collect();
        if let Some(transformer) = self.model.as_transformer() {
            let resumable = self.model.attentions().into_iter().filter(|_| transformer.can_resume());
            points.extend(resumable.flat_map(|one| [Stage::Keys, Stage::Values].map(|stage| one.point(stage))));
            for side in Side::BOTH {
                points.extend((0..transformer.depth(side)).map(|layer| transformer.stream_before(side, layer)));
            }
            points.extend((0..transformer.depth(transformer.last_side())).map(|layer| transformer.stream_after(layer)));
        }
        points.into_iter().map(|point| (point, Arc::new(pass.rows_at(point)))).collect()
    }

    fn direction(&self, transformer: &Transformer, tape: &mut Tape, subject: &Subject) -> Direction {
        let rivals = subject.against.map_or(0..self.model.output_size(), |against| against..against + 1);
        let [own, rival] =
            [subject.token..subject.token + 1, rivals].map(|tokens| transformer.mean_logit(tape, tokens));
        (own.0 - rival.0, own.1 - rival.1)
    }
}

fn contributions(
    transformer: &Transformer,
    pass: &mut Pass,
    (direction, constant): &Direction,
    row: usize,
) -> Vec<Contribution> {
    let contribution = |(part, features): (Part, RowDVector<f32>)| {
        let value = features.dot(direction) + if part == Part::Bias { *constant } else { 0.0 };
        Contribution { part, value, features }
    };
    transformer.contributions(pass, row).into_iter().map(contribution).collect()
}
