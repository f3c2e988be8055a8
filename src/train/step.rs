//! One training step: a pure function of the state, the seed and the step's number.

use super::micro_batches::MicroBatches;
use super::optimizer::{OptimizerStep, State, clip_factor, learning_rate};
use crate::inspect::Measure;
use crate::nn::{Hook, Model, Padding};
use crate::scenario::TrainSpec;
use crate::task::Task;
use crate::tensor::random::{Purpose, stream};
use crate::tensor::{Buffers, Matrix, StoredWeights, WeightsView};
use crate::tokens::Example;

/// Everything besides the state that a step depends on.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub model: &'a Model,
    /// What a pretrained model has besides the weights that are trained.
    pub frozen: Option<&'a StoredWeights>,
    pub task: &'a Task,
    pub train: &'a TrainSpec,
    pub seed: u64,
    /// Interventions that apply in training.
    pub hooks: &'a [Hook],
    /// The step at which this optimizer took over, with moments of zero.
    pub optimizer_since: usize,
}

/// The working memory of training. One serves any number of models, in turn.
#[derive(Default)]
pub struct Trainer {
    micro_batches: MicroBatches,
}

impl Trainer {
    /// None, with the state untouched, if the loss or the gradient is not finite.
    pub fn step(&mut self, recipe: Recipe, state: &mut State) -> Option<StepMetrics> {
        let Recipe { model, task, train, .. } = recipe;
        let step = state.step + 1;
        // Put back only at the end, so that a step that stops early leaves no gradient for the next.
        let mut micro_batches = std::mem::take(&mut self.micro_batches);

        // 1. Draw a batch.
        let examples = task.batch(step, train.batch, train.shuffle);
        let labels: usize = examples.iter().map(|example| task.tokenizer.label_count(example)).sum();
        let padding = model.padding(task.tokenizer.longest(&examples));

        // 2. Run it forward and backward, in parts whose gradients start at zero and add up.
        let objective = Objective { recipe, step, weights: &state.weights, padding, labels };
        let total = micro_batches.accumulate(model, &examples, |first_row, examples, gradient, buffers| {
            objective.forward_and_backward(first_row, examples, gradient, buffers)
        });
        let loss = (total.loss / labels as f64) as f32;
        let grad_norm = total.grad_norm;
        if !(loss.is_finite() && grad_norm.is_finite()) {
            return None;
        }

        // 3. Clip the gradient, move the weights against it, and set it back to zero.
        let rate = learning_rate(train, step);
        let clip = clip_factor(train, grad_norm);
        OptimizerStep::new(train, rate, step - recipe.optimizer_since, clip).apply(state, total.gradient);
        state.step = step;
        self.micro_batches = micro_batches;
        Some(StepMetrics { loss, grad_norm, learning_rate: rate as f32 })
    }
}

/// The loss of one step: the mean of −ln p(right token) over all the labels of its batch.
struct Objective<'a> {
    recipe: Recipe<'a>,
    step: usize,
    weights: &'a Matrix,
    padding: Padding,
    labels: usize,
}

impl Objective<'_> {
    /// For the examples from `first_row` of the batch on: adds their share to `gradient`, and returns their summed loss.
    fn forward_and_backward(
        &self,
        first_row: usize,
        examples: &[Example],
        gradient: &mut [f32],
        buffers: &mut Buffers,
    ) -> f64 {
        let Recipe { model, frozen, task, train, seed, hooks, .. } = self.recipe;
        let batch = task.tokenizer.batch(examples, self.padding);
        let mut pass = model.pass(WeightsView { learned: self.weights.data(), frozen }, hooks, buffers);
        // Each row has random numbers of its own, so dropout does not depend on how the batch was cut up.
        let rows = first_row..first_row + examples.len();
        pass.train(rows.map(|row| stream(seed, Purpose::Dropout, &[self.step, row])).collect());

        let logits = model.forward(&mut pass, &batch); // [labels, vocabulary]
        let (losses, _probabilities) = pass.tape.cross_entropy(logits, batch.labels, train.label_smoothing); // [labels, 1]
        let sum = pass.tape.value(losses).data().iter().copied().map(f64::from).sum();
        pass.tape.backward(losses, 1.0 / self.labels as f32, gradient); // loss.mean().backward()
        sum
    }
}

/// What a step reports. The loss is the batch's, before the update; the norm is before clipping.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepMetrics {
    pub loss: f32,
    pub grad_norm: f32,
    pub learning_rate: f32,
}

impl StepMetrics {
    /// For one of [`Measure::OF_STEPS`].
    pub fn get(self, measure: Measure) -> f32 {
        match measure {
            Measure::LearningRate => self.learning_rate,
            Measure::GradNorm => self.grad_norm,
            _ => self.loss,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::run::Plan;
    use crate::scenario::{Files, Source};

    #[test]
    fn a_step_that_fails_leaves_nothing_for_the_next() {
        // One micro-batch, and several.
        for batch in [1, 32] {
            let text = format!("task: {{kind: dates}}\nmodel: {{kind: rnn}}\ntrain: {{batch: {batch}}}");
            let source = Arc::new(Source { name: "test".into(), text });
            let plan = Plan::new(source, &[], Files::in_folder(Path::new("")), &[]).unwrap();
            let setup = &plan.setups[0];
            let task = setup.task.as_ref().unwrap();
            let train = &setup.scenario.train;
            let recipe =
                Recipe { frozen: None, model: &setup.model, task, train, seed: 1, hooks: &[], optimizer_since: 0 };
            let first_step = |trainer: &mut Trainer| trainer.step(recipe, &mut State::start(setup.starting_weights()));

            let mut trainer = Trainer::default();
            let expected = first_step(&mut trainer).unwrap();
            assert_eq!(first_step(&mut trainer), Some(expected));

            let mut broken = setup.model.tensors.zeros();
            broken.data_mut().fill(f32::NAN);
            assert_eq!(trainer.step(recipe, &mut State::start(Arc::new(broken))), None);
            assert_eq!(first_step(&mut trainer), Some(expected));
        }
    }
}
