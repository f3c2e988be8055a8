//! One forward pass as JSON. Scripts rely on these names. It borrows the trace, so a large one is streamed.

use indexmap::IndexMap;
use nalgebra::DMatrix;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::cli::output::short;
use crate::inspect::{Difference, HeadTrace, Trace};
use crate::nn::{HeadId, Point, Side, Site};
use crate::run::Branch;
use crate::tokens::{Classified, Tokenizer};

#[derive(Serialize)]
pub struct TraceJson<'a> {
    step: usize,
    variant: &'a str,
    seed: u64,
    source: &'a [String],
    output: &'a [String],
    text: &'a str,
    cut: bool,
    source_ids: &'a [usize],
    output_ids: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<RowsJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    likeliest: Option<Vec<Vec<TokenJson<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<Vec<Value>>,
    attention: Vec<HeadJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loss: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gradients: Option<IndexMap<&'a str, &'a [f32]>>,
}

#[derive(Serialize)]
pub struct TokenJson<'a> {
    id: usize,
    token: &'a str,
    probability: f32,
}

/// From (id, probability).
pub fn of_tokens<'a>(tokens: &[(usize, f32)], tokenizer: &'a Tokenizer) -> Vec<TokenJson<'a>> {
    tokens
        .iter()
        .map(|&(id, probability)| TokenJson { id, token: tokenizer.token(Side::Target, id), probability })
        .collect()
}

#[derive(Serialize)]
struct HeadJson<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    site: Site,
    layer: usize,
    head: usize,
    query_tokens: &'a [String],
    key_tokens: &'a [String],
    queries: RowsJson<'a>,
    keys: RowsJson<'a>,
    values: RowsJson<'a>,
    scores: RowsJson<'a>,
    weights: RowsJson<'a>,
    context: RowsJson<'a>,
    answer_key: &'a [(usize, usize)],
    #[serde(skip_serializing_if = "Option::is_none")]
    score_gradients: Option<RowsJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<RowsJson<'a>>,
}

/// A list of rows.
struct RowsJson<'a> {
    matrix: &'a DMatrix<f32>,
    /// Its masked cells are null.
    masked_by: Option<&'a HeadTrace>,
}

fn rows(matrix: &DMatrix<f32>) -> RowsJson<'_> {
    RowsJson { matrix, masked_by: None }
}

impl Serialize for RowsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cell = |row, column| {
            Some(self.matrix[(row, column)]).filter(|_| !self.masked_by.is_some_and(|head| head.is_masked(row, column)))
        };
        let row = |row| (0..self.matrix.ncols()).map(|column| cell(row, column)).collect::<Vec<_>>();
        // What was not recorded.
        if self.matrix.ncols() == 0 && self.matrix.nrows() > 0 {
            return serializer.serialize_none();
        }
        serializer.collect_seq((0..self.matrix.nrows()).map(row))
    }
}

pub fn of_trace<'a>(
    trace: &'a Trace,
    branch: &'a Branch,
    top: Option<usize>,
    difference: Option<&'a Difference>,
) -> TraceJson<'a> {
    let setup = branch.setup();
    let tensors = &setup.model.tensors.list;
    let by_name = |all: &'a Vec<f32>| tensors.iter().map(|one| (one.name.as_str(), &all[one.param.range()])).collect();
    let likeliest =
        |count| (0..trace.output.len()).map(move |row| of_tokens(&trace.likeliest(row, count), &setup.tokenizer));
    TraceJson {
        step: trace.recorded_at.unwrap_or(branch.step()),
        variant: &branch.name,
        seed: setup.seed,
        source: &trace.source,
        output: &trace.output,
        text: &trace.text,
        cut: trace.cut,
        source_ids: &trace.source_ids,
        output_ids: &trace.output_ids,
        probabilities: top.is_none().then(|| rows(&trace.probabilities)),
        likeliest: top.map(|count| likeliest(count).collect()),
        labels: of_labels(trace, &setup.tokenizer),
        attention: trace.heads.iter().map(|head| of_head(head, difference)).collect(),
        moved: difference.map(|difference| {
            difference.ranked().iter().map(|own| of_id(own.id, json!({"distance": short(own.distance)}))).collect()
        }),
        loss: trace.loss(),
        gradients: trace.gradients.as_ref().map(by_name),
    }
}

/// The head's site, layer and number, and then these fields.
pub fn of_id(HeadId { attention, head }: HeadId, more: Value) -> Value {
    let mut fields = json!({"site": attention.site, "layer": attention.layer, "head": head});
    for (name, value) in more.as_object().into_iter().flatten() {
        fields[name] = value.clone();
    }
    fields
}

/// For a text, every label in the model's order. For tokens, each one's likeliest.
fn of_labels(trace: &Trace, tokenizer: &Tokenizer) -> Option<Vec<Value>> {
    let labels = tokenizer.labels()?;
    let logits = &trace.points.get(&Point::Logits)?.values;
    let label = |row: usize, id: usize| json!({"label": labels.names[id], "logit": short(logits[(row, id)]), "probability": short(trace.probabilities[(row, id)])});
    if tokenizer.classified() != Some(Classified::Each) {
        return Some((usize::from(labels.is_one_score)..labels.names.len()).map(|id| label(0, id)).collect());
    }
    let of_token = |(row, position): (usize, usize)| {
        let mut fields = label(row, trace.likeliest(row, 1)[0].0);
        (fields["position"], fields["token"]) = (position.into(), trace.source[position].as_str().into());
        fields
    };
    Some(tokenizer.predicted_positions(&trace.example).into_iter().enumerate().map(of_token).collect())
}

fn of_head<'a>(head: &'a HeadTrace, difference: Option<&'a Difference>) -> HeadJson<'a> {
    HeadJson {
        name: &head.name,
        site: head.id.attention.site,
        layer: head.id.attention.layer,
        head: head.id.head,
        query_tokens: &head.query_tokens,
        key_tokens: &head.key_tokens,
        queries: rows(&head.queries),
        keys: rows(&head.keys),
        values: rows(&head.values),
        scores: RowsJson { matrix: &head.scores, masked_by: Some(head) },
        weights: rows(&head.weights),
        context: rows(&head.context),
        answer_key: &head.answer_key,
        score_gradients: head.score_gradients.as_ref().map(rows),
        difference: difference.and_then(|difference| Some(rows(&difference.of(head.id)?.weights))),
    }
}
