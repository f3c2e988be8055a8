//! Runs a checkpoint on one input, recording everything.

use crate::generate::Generated;
use std::ops::Range;

use super::copy::{FinishedPass, SiteLabels};
use super::{HeadTrace, Trace, TraceMode};
use crate::error::Result;
use crate::inspect::{Checkpoint, Input, Patterns, check_fits, check_memory};
use crate::nn::{Batch, Hook, Pass, Recording, Side, Site};
use crate::tensor::{Buffers, Tape, Var, sum_of_squares};
use crate::tokens::{Example, Id};

impl Checkpoint {
    pub fn trace(&self, input: &Input, hooks: &[Hook], mode: TraceMode) -> Result<Trace> {
        let mut answer = Generated::default();
        if !input.is_teacher_forced(mode) && self.recorded.is_none() {
            check_fits(&self.model, &self.tokenizer, &input.source_alone(), input.padding)?;
            answer = self.answer(input, hooks, true)?;
        }
        self.trace_with_answer(input, &answer, hooks, mode)
    }

    /// As [`Self::trace`], where its shown answer to the input is at hand.
    pub fn trace_with_answer(
        &self,
        input: &Input,
        answer: &Generated,
        hooks: &[Hook],
        mode: TraceMode,
    ) -> Result<Trace> {
        if let Some((source, step)) = &self.recorded {
            return source.trace(*step, input.typed.as_deref().unwrap_or_default());
        }
        let predicts = self.model.predicts_tokens();
        let teacher_forced = input.is_teacher_forced(mode);
        let mut trace = Trace { teacher_forced, ..Trace::default() };
        let mut example = input.example.clone();
        let mut last_of_cut_answer = None;
        if predicts && !teacher_forced {
            example = self.as_generated(input, answer, mode, &mut trace);
            last_of_cut_answer = example.target.pop_if(|_| trace.cut && self.tokenizer.closes_targets());
        }
        let unread = self.tokenizer.block().map_or(0, |block| example.source.len().saturating_sub(block));
        example.source.drain(..unread);
        check_fits(&self.model, &self.tokenizer, &example, input.padding)?;
        check_memory(&self.model, self.tokenizer.longest([&example]).max(input.padding.to), mode.memory_factor())?;
        let mut batch = self.tokenizer.batch([&example], input.padding);
        if let Some(token) = last_of_cut_answer {
            batch.labels[example.target.len()] = token as usize;
        }

        let mut buffers = Buffers::default();
        let mut pass = self.pass(hooks, &mut buffers);
        pass.record(Recording::Everything);
        let logits = self.model.forward(&mut pass, &batch);
        if teacher_forced {
            self.add_losses(&mut pass, logits, &batch, mode, &mut trace);
        }
        self.name_tokens(&batch, &mut trace);
        let finished = FinishedPass::new(self, hooks, &pass, trace.gradients.is_some());
        trace.heads = self.copy_heads(&finished, &batch, &example, &trace);
        trace.points = finished.points_outside_attention();
        trace.example = example;
        self.weights.check_unchanged()?;
        if !trace.is_finite() {
            return Err(self.not_finite());
        }
        Ok(trace)
    }

    /// The input with the answer as its target. The trace gets the probabilities that the tokens were chosen by, which
    /// a later pass would not repeat if the decoder can see ahead.
    fn as_generated(&self, input: &Input, answer: &Generated, mode: TraceMode, trace: &mut Trace) -> Example {
        let Example { mut source, target: right, mut links } = input.example.clone();
        let shown = self.traced_positions(input, answer, mode);
        source.extend(&answer.tokens[..shown.start]);
        trace.first_position = shown.start;
        trace.cut = answer.cut;

        let mut buffers = Buffers::default();
        let mut tape = Tape::new(self.weights.view(), &mut buffers);
        let rows = answer.logits[shown.clone()].iter().map(Vec::as_slice);
        let logits = tape.constant_rows(rows, self.model.output_size());
        let (_, probabilities) = tape.cross_entropy(logits, vec![0; shown.len()], 0.0);
        trace.probabilities = tape.value(probabilities).to_nalgebra();

        // The answer key holds for as long as the model is right.
        let agreed = right.iter().zip(&answer.tokens).take_while(|(right, own)| right == own).count();
        links.retain(|&(target, _)| usize::from(target) <= agreed && usize::from(target) < shown.len());
        let ids = if self.tokenizer.closes_targets() { answer.tokens.clone() } else { answer.ids() };
        Example { source, target: ids[shown.start..shown.end.min(ids.len())].to_vec(), links }
    }

    /// All of an answer, unless it is running text: then its first window, or a later position's own.
    fn traced_positions(&self, input: &Input, answer: &Generated, mode: TraceMode) -> Range<usize> {
        let count = answer.logits.len();
        if self.tokenizer.only_reads_input() && mode != TraceMode::Generating {
            // The text is only to be read. Its last token predicts the answer's first.
            return 0..count.min(1);
        }
        let Some(block) = self.tokenizer.block() else { return 0..count };
        let in_first_window = (block + 1).saturating_sub(input.example.source.len()).min(count);
        let position = input.decoding_options.position.min(count - 1);
        if position < in_first_window { 0..in_first_window } else { position..position + 1 }
    }

    fn add_losses(&self, pass: &mut Pass, logits: Var, batch: &Batch, mode: TraceMode, trace: &mut Trace) {
        let (losses, probabilities) = pass.tape.cross_entropy(logits, batch.labels.clone(), 0.0);
        trace.probabilities = pass.tape.value(probabilities).to_nalgebra();
        trace.losses = pass.tape.value(losses).data().to_vec();
        if mode == TraceMode::Gradients && self.model.tensors.len > 0 {
            let tensors = &self.model.tensors;
            let gradients = trace.gradients.insert(vec![0.0; tensors.len]);
            pass.tape.backward_keeping(losses, 1.0 / batch.labels.len() as f32, gradients);
            let parts = tensors.list.iter().map(|tensor| &gradients[tensor.param.range()]);
            trace.gradient_norms = parts.map(|part| sum_of_squares(part).sqrt()).collect();
        }
    }

    fn name_tokens(&self, batch: &Batch, trace: &mut Trace) {
        let spelled = |side, ids: &[usize]| ids.iter().map(|&id| self.tokenizer.token(side, id).to_string()).collect();
        // A decoder-only model has its input in its own sequence, after any <sos>.
        let start = usize::from(self.tokenizer.opens_prefixes());
        let own = if self.tokenizer.answers_at_once() { &batch.prefix.ids[..] } else { &batch.prompt(0)[start..] };
        trace.source_ids = if batch.source.ids.is_empty() { own } else { &batch.source.ids }.to_vec();
        trace.prefix_ids = batch.prefix.ids.clone();
        trace.output_ids = if self.model.predicts_tokens() { batch.labels.clone() } else { Vec::new() };
        trace.source = spelled(Side::Source, &trace.source_ids);
        trace.prefix = spelled(self.tokenizer.prefix_side(), &trace.prefix_ids);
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
            let key_ids = if site == Site::Decoder && predicts { &trace.prefix_ids } else { &trace.source_ids };
            SiteLabels {
                queries,
                keys,
                is_marker: self.tokenizer.markers_in(&key_ids.iter().map(|&id| id as Id).collect::<Vec<_>>()),
                masked_positions: batch.masked_positions.clone().unwrap_or_default(),
                patterns: Patterns::new(site, batch, 0, example, &self.tokenizer.markers),
                first_output: (predicts && site != Site::Encoder).then(|| batch.first_labelled(0)),
            }
        };
        let attentions = self.model.attentions().into_iter();
        attentions.flat_map(|attention| pass.heads(attention, &labels(attention.id.site))).collect()
    }
}
