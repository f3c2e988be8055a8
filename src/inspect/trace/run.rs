//! Runs a checkpoint on one input, recording everything.

use nalgebra::DMatrix;

use super::copy::{FinishedPass, SiteLabels};
use super::{HeadTrace, Trace, TraceMode};
use crate::error::{Error, Result};
use crate::inspect::{Checkpoint, Input, Patterns, check_fits, check_memory};
use crate::nn::{Batch, Hook, Pass, Recording, Side, Site};
use crate::tensor::{Buffers, Var, sum_of_squares};
use crate::tokens::{Example, Id};

impl Checkpoint {
    pub fn trace(&self, input: &Input, hooks: &[Hook], mode: TraceMode) -> Result<Trace> {
        let predicts = self.model.predicts_tokens();
        let teacher_forced = mode != TraceMode::Generating && !input.answers.is_empty();
        let generates = predicts && !teacher_forced;
        let mut example = if generates { input.source_alone() } else { input.example.clone() };
        check_fits(&self.model, &self.tokenizer, &example, input.padding)?;

        let mut trace = Trace { teacher_forced, ..Trace::default() };
        let mut buffers = Buffers::default();
        let mut last_of_cut_answer = None;
        if generates {
            example = self.generate_for_trace(self.pass(hooks, &mut buffers), input, &mut trace);
            last_of_cut_answer = example.target.pop_if(|_| trace.cut);
        }
        check_memory(&self.model, self.tokenizer.longest([&example]).max(input.padding.to), mode.memory_factor())?;
        let mut batch = self.tokenizer.batch([&example], input.padding);
        if let Some(token) = last_of_cut_answer {
            batch.labels[example.target.len()] = token as usize;
        }

        let mut pass = self.pass(hooks, &mut buffers);
        pass.record(Recording::Everything);
        let logits = self.model.forward(&mut pass, &batch).logits;
        if teacher_forced {
            self.add_losses(&mut pass, logits, &batch, mode, &mut trace);
        }
        self.name_tokens(&batch, &mut trace);
        let finished = FinishedPass::new(self, hooks, &pass, trace.gradients.is_some());
        trace.heads = self.copy_heads(&finished, &batch, &example, &trace);
        trace.points = finished.points_outside_attention();
        if !trace.is_finite() {
            let error =
                Error::new("a number overflowed: it is too large for 32 bits, so the weights cannot be computed");
            return Err(error.help(if predicts { "go back to an earlier step" } else { "use smaller numbers" }));
        }
        Ok(trace)
    }

    /// The input with what the model generates as its target. The trace gets the probabilities that it chose by,
    /// which a later pass would not repeat if the decoder can see ahead.
    fn generate_for_trace(&self, mut pass: Pass, input: &Input, trace: &mut Trace) -> Example {
        let batch = self.tokenizer.batch([&input.source_alone()], input.padding);
        let memory = self.model.encode(&mut pass, &batch);
        let mut rows = Vec::new();
        let keep_probabilities = |pass: &mut Pass, logits| {
            let (_, probabilities) = pass.tape.cross_entropy(logits, vec![0], 0.0);
            rows.extend_from_slice(pass.tape.value(probabilities).data());
        };
        let generated =
            self.generation().greedy(&mut pass, memory.as_ref(), &batch, &[0], keep_probabilities).remove(0);
        let vocabulary = self.tokenizer.sizes()[Side::Target];
        trace.probabilities = DMatrix::from_row_slice(rows.len() / vocabulary, vocabulary, &rows);
        trace.cut = generated.cut;

        // The answer key holds for as long as the model is right.
        let Example { source, target: right, mut links } = input.example.clone();
        let agreed = right.iter().zip(&generated.tokens).take_while(|(right, own)| right == own).count();
        let rows = generated.tokens.len() + usize::from(!generated.cut);
        links.retain(|&(target, _)| usize::from(target) <= agreed && usize::from(target) < rows);
        Example { source, target: generated.tokens, links }
    }

    fn add_losses(&self, pass: &mut Pass, logits: Var, batch: &Batch, mode: TraceMode, trace: &mut Trace) {
        let (losses, probabilities) = pass.tape.cross_entropy(logits, batch.labels.clone(), 0.0);
        trace.probabilities = pass.tape.value(probabilities).to_nalgebra();
        trace.losses = pass.tape.value(losses).data().to_vec();
        if mode == TraceMode::Gradients {
            let tensors = &self.model.tensors;
            let gradients = trace.gradients.insert(vec![0.0; tensors.len]);
            pass.tape.backward_keeping(losses, 1.0 / batch.labels.len() as f32, gradients);
            let parts = tensors.list.iter().map(|tensor| &gradients[tensor.param.range()]);
            trace.gradient_norms = parts.map(|part| sum_of_squares(part).sqrt()).collect();
        }
    }

    fn name_tokens(&self, batch: &Batch, trace: &mut Trace) {
        let spelled = |side, ids: &[usize]| ids.iter().map(|&id| self.tokenizer.token(side, id).to_string()).collect();
        // A decoder-only model has its input in its own sequence, after <sos>.
        trace.source_ids = if batch.source.ids.is_empty() { &batch.prompt(0)[1..] } else { &batch.source.ids }.to_vec();
        trace.prefix_ids = batch.prefix.ids.clone();
        trace.output_ids = if self.model.predicts_tokens() { batch.labels.clone() } else { Vec::new() };
        trace.source = spelled(Side::Source, &trace.source_ids);
        trace.prefix = spelled(Side::Target, &trace.prefix_ids);
        trace.output = spelled(Side::Target, &trace.output_ids);
        let output: Vec<Id> = trace.output_ids.iter().map(|&id| id as Id).collect();
        trace.text = self.tokenizer.text(Side::Target, &output);
    }

    fn copy_heads(&self, pass: &FinishedPass, batch: &Batch, example: &Example, trace: &Trace) -> Vec<HeadTrace> {
        let predicts = self.model.predicts_tokens();
        // A row of cross attention is named after the token that it predicts. Padding predicts none.
        let mut predicted = trace.output.clone();
        predicted.resize(trace.prefix.len(), trace.prefix.last().cloned().unwrap_or_default());
        let labels = |site: Site| {
            let (queries, keys) = match site {
                _ if !predicts => (&trace.prefix, &trace.source),
                Site::Encoder => (&trace.source, &trace.source),
                Site::Decoder => (&trace.prefix, &trace.prefix),
                Site::Cross => (&predicted, &trace.source),
            };
            SiteLabels {
                queries,
                keys,
                patterns: Patterns::new(site, batch, 0, example, self.tokenizer.markers),
                first_output: (predicts && site != Site::Encoder).then(|| batch.first_labelled(0)),
            }
        };
        let attentions = self.model.attentions().into_iter();
        attentions.flat_map(|attention| pass.heads(attention, &labels(attention.id.site))).collect()
    }
}
