//! Runs the model on one example while taking notes.

use nalgebra::DMatrix;

use super::copy::{Labelled, copy_attention, copy_taps};
use super::{HeadTrace, Trace, TraceRequest};
use crate::error::Result;
use crate::nn::attention::Attended;
use crate::nn::pass::Notes;
use crate::nn::tensors::Tensor;
use crate::nn::{AttentionId, Batch, Edit, Model, Pass, Patterns};
use crate::scenario::{Site, WorkedConfig};
use crate::task::{EOS, Example, Id, SOURCE, TARGET, Tokenizer, UNK};
use crate::tensor::{Buffers, Matrix, sum_of_squares};

impl Model {
    pub fn trace(&self, weights: &Matrix, tokenizer: &Tokenizer, request: &TraceRequest) -> Result<Trace> {
        let mut example = request.example.clone();
        let input_alone = Example { source: example.source.clone(), ..Example::default() };
        self.check_fits(if request.teacher_forced { &example } else { &input_alone }, request.padding)?;
        let mut buffers = Buffers::default();
        let mut trace = Trace { teacher_forced: request.teacher_forced, ..Trace::default() };
        let mut last_label = EOS;
        if !request.teacher_forced {
            let pass = self.pass(weights.data(), request.edits, &mut buffers);
            last_label = self.write_for_trace(pass, &mut example, request, &mut trace);
        }
        let mut batch = self.batch([&example], request.padding);
        batch.labels[example.target.len()] = last_label as usize;

        let mut pass = self.pass(weights.data(), request.edits, &mut buffers).with_notes();
        let forward = self.forward(&mut pass, &batch, 0.0);
        if request.teacher_forced {
            trace.probabilities = pass.tape.value(forward.probabilities).to_nalgebra();
            trace.losses = pass.tape.value(forward.losses).data().to_vec();
        }
        if request.teacher_forced && request.gradients {
            let gradients = trace.gradients.insert(vec![0.0; self.tensors.len]);
            pass.tape.backward_keeping(forward.losses, 1.0 / batch.labels.len() as f32, gradients);
            let norm = |tensor: &Tensor| sum_of_squares(&gradients[tensor.param.range()]).sqrt();
            trace.gradient_norms = self.tensors.list.iter().map(norm).collect();
        }

        trace.name_tokens(&batch, tokenizer);

        let mut generated = trace.output.clone();
        generated.resize(trace.prefix.len(), trace.prefix.last().cloned().unwrap_or_default());
        let label = |site: Site| {
            let (queries, keys) = match site {
                Site::Encoder => (&trace.source, &trace.source),
                Site::Decoder => (&trace.prefix, &trace.prefix),
                Site::Cross => (&generated, &trace.source),
            };
            let first_output = (site != Site::Encoder).then(|| batch.first_labelled(0));
            Labelled { queries, keys, patterns: Patterns::new(site, &batch, 0, &example), first_output }
        };
        let notes = pass.notes.take().unwrap_or_default();
        let heads = self.copy_heads(&pass, &notes, trace.gradients.is_some(), label);
        Ok(Trace { heads, taps: copy_taps(&pass.tape, &notes), ..trace })
    }

    /// Puts what the model writes in place of the example's target, and returns the last token.
    /// The probabilities are those that it chose by, which a later pass would not repeat if the decoder can see ahead.
    fn write_for_trace(&self, mut pass: Pass, example: &mut Example, request: &TraceRequest, trace: &mut Trace) -> Id {
        let right = std::mem::take(&mut example.target);
        let batch = self.batch([&*example], request.padding);
        let mut rows = Vec::new();
        let memory = self.encode(&mut pass, &batch);
        let mut answers = self.write(&mut pass, memory.as_ref(), &batch, &[0], |pass, logits| {
            let (_, probabilities) = pass.tape.cross_entropy(logits, vec![0], 0.0);
            rows.extend_from_slice(pass.tape.value(probabilities).data());
        });
        let generated = answers.pop().unwrap_or_default();
        trace.probabilities =
            DMatrix::from_row_slice(rows.len() / self.vocabulary[TARGET], self.vocabulary[TARGET], &rows);
        (example.target, trace.cut) = (generated.tokens, generated.cut);
        let last = if trace.cut { example.target.pop().unwrap_or(EOS) } else { EOS };
        // The answer key holds for as long as the model is right.
        let agreed = right.iter().zip(&example.target).take_while(|(right, generated)| right == generated).count();
        example.links.retain(|(target, _)| usize::from(*target) <= agreed);
        last
    }

    pub fn trace_worked(&self, config: &WorkedConfig, edits: &[Edit]) -> Trace {
        let numbered = |letter: char, count: usize| (0..count).map(|row| format!("{letter}{row}")).collect::<Vec<_>>();
        let prefix = config.tokens.clone().unwrap_or_else(|| numbered('x', config.inputs.len()));
        let unnamed = || config.memory.as_ref().map_or_else(|| prefix.clone(), |memory| numbered('m', memory.len()));
        let source = config.memory_tokens.clone().unwrap_or_else(unnamed);
        let weights = self.tensors.draw(0);
        let mut buffers = Buffers::default();
        let mut batch = Batch::default();
        batch.source.push(0..source.len(), 0);
        batch.prefix.push(0..prefix.len(), 0);

        let mut pass = self.pass(weights.data(), edits, &mut buffers).with_notes();
        let memory = self.encode(&mut pass, &batch);
        self.network.decode(&mut pass, memory.as_ref(), &batch.prefix, &[0]);
        let [queries, keys] = [&prefix, &source].map(|tokens| (UNK as usize..).take(tokens.len()).collect::<Vec<_>>());
        let label = |_| Labelled {
            queries: &prefix,
            keys: &source,
            patterns: Patterns::of_tokens(&queries, &keys, false),
            first_output: None,
        };
        let notes = pass.notes.take().unwrap_or_default();
        Trace { heads: self.copy_heads(&pass, &notes, false, label), source, prefix, ..Trace::default() }
    }

    fn copy_heads<'a>(
        &self,
        pass: &Pass,
        notes: &Notes,
        gradients: bool,
        label: impl Fn(Site) -> Labelled<'a>,
    ) -> Vec<HeadTrace> {
        let copy = |place: AttentionId| {
            let runs: Vec<&Attended> = notes.attention.iter().filter(|run| run.place == place).collect();
            copy_attention(pass, &runs, gradients, &label(place.site))
        };
        self.network.places().into_iter().flat_map(copy).collect()
    }
}

impl Trace {
    fn name_tokens(&mut self, batch: &Batch, tokenizer: &Tokenizer) {
        let spelled =
            |side: usize, ids: &[usize]| ids.iter().map(|&id| tokenizer.token(side, id).to_string()).collect();
        // A decoder-only model has its input in its own sequence, after <sos>.
        self.source_ids = if batch.source.ids.is_empty() { &batch.prompt(0)[1..] } else { &batch.source.ids }.to_vec();
        self.prefix_ids = batch.prefix.ids.clone();
        self.output_ids = batch.labels.clone();
        self.source = spelled(SOURCE, &self.source_ids);
        self.prefix = spelled(TARGET, &self.prefix_ids);
        self.output = spelled(TARGET, &self.output_ids);
        self.text = tokenizer.text(TARGET, &batch.labels.iter().map(|&id| id as Id).collect::<Vec<_>>());
    }
}
