//! The model of the last exercise: a Transformer that is trained here, written out for Python to run.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::inspect::TraceMode;
use crate::nn::Side;
use crate::run::{History, InputChoice, Plan, Run};
use crate::scenario::{Files, Source};

const LAYERS: usize = 2;
const HEADS: usize = 4;

/// Its tensors, and a date that it converts rightly.
pub fn converter() -> Result<Value> {
    let text = format!(
        "task: {{kind: dates}}\n\
         model: {{kind: transformer, encoder_layers: {LAYERS}, decoder_layers: {LAYERS}, heads: {HEADS}}}\n\
         train: {{steps: 700, eval_every: 700, learning_rate: 0.003, warmup: 50, schedule: cosine}}\n\
         probes: [18 Jun 2025, \"September 20, 2025\", 3 May 1979, 27 Feb 2004]\n"
    );
    let source = Arc::new(Source { name: "the exercise's model".into(), text });
    let mut run = Run::new(Plan::new(source, &[], Files::in_folder(Path::new("")), &[])?, History::Least);
    let step = run.seek(0, run.planned_steps())?;
    let setup = run.branches[0].setup().clone();
    let checkpoint = run.branches[0].checkpoint();
    let weights = checkpoint.weights.learned.data();
    let tensors = setup.model.tensors.list.iter();
    let tensors: Map<_, _> =
        tensors.map(|one| (one.name.clone(), json!([one.shape, weights[one.param.range()]]))).collect();
    let tokenizer = &setup.tokenizer;
    let vocabulary: Vec<&str> =
        (0..tokenizer.sizes()[Side::Target]).map(|id| tokenizer.token(Side::Target, id)).collect();
    for probe in 0..setup.probes.len() {
        let input = setup.input(&InputChoice::Probe(probe), step)?;
        let answer = checkpoint.answer(&input, &[], true)?;
        if input.answers.contains(&answer.tokens) {
            let trace = checkpoint.trace_with_answer(&input, &answer, &[], TraceMode::Generating)?;
            return Ok(json!({
                "tensors": tensors, "layers": LAYERS, "heads": HEADS, "vocabulary": vocabulary,
                "start": tokenizer.markers.start, "end": tokenizer.markers.end,
                "input": input.typed, "source": trace.source, "source_ids": trace.source_ids,
                "output_ids": answer.tokens, "text": trace.text,
            }));
        }
    }
    Err(Error::failure("the exercise's model did not learn to convert a date"))
}
