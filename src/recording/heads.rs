//! One entry's arrays, checked against each other and cut into heads.

use nalgebra::DMatrix;
use serde_json::Value;
use serde_json::value::RawValue;

use super::array::Array;
use super::arrays::Arrays;
use super::log::Entry;
use super::{diagnosis, scores};
use crate::error::{Error, Result};
use crate::inspect::{HeadTrace, Patterns, ScoreRule, Symptom};
use crate::limits;
use crate::named::Named;
use crate::nn::{AttentionId, HeadId, Site};
use crate::text::{counted, excerpt, grouped};

/// An array as [layers, heads, rows, columns].
struct Stack {
    shape: [usize; 4],
    numbers: Vec<f32>,
}

impl Stack {
    fn of(Array { shape, numbers }: Array, what: &str) -> Result<Self, String> {
        match shape[..] {
            _ if numbers.is_empty() => Err(format!("`{what}` has the shape {shape:?}, and so no numbers")),
            [rows, columns] => Ok(Self { shape: [1, 1, rows, columns], numbers }),
            [heads, rows, columns] => Ok(Self { shape: [1, heads, rows, columns], numbers }),
            [layers, heads, rows, columns] => Ok(Self { shape: [layers, heads, rows, columns], numbers }),
            _ => Err(format!(
                "`{what}` has the shape {shape:?}, but needs two to four axes, as in [layers, heads, queries, keys], and none for the batch"
            )),
        }
    }

    /// Of so many heads, neighbours may share one matrix.
    fn matrix(&self, layer: usize, head: usize, of: usize) -> DMatrix<f32> {
        let [layers, heads, rows, columns] = self.shape;
        let start = (layer % layers * heads + head * heads / of) * rows * columns;
        DMatrix::from_row_slice(rows, columns, &self.numbers[start..start + rows * columns])
    }
}

pub struct Grids<'a> {
    entry: &'a Entry,
    pub layers: usize,
    pub heads: usize,
    weights: Stack,
    /// The queries, the keys, the values and the bias.
    others: [Option<Stack>; 4],
    /// Of the queries, and of the keys.
    tokens: [Option<Vec<String>>; 2],
}

impl<'a> Grids<'a> {
    pub fn read(entry: &'a Entry, arrays: &mut Arrays) -> Result<Self> {
        let mut read = |reference: &Option<String>| reference.as_ref().map(|name| arrays.numbers(name)).transpose();
        let weights = read(&entry.weights)?.expect("a log keeps no entry without weights");
        let others = [read(&entry.queries)?, read(&entry.keys)?, read(&entry.values)?, read(&entry.bias)?];
        Self::checked(entry, weights, others).map_err(|cause| {
            Error::new(format!("\"{}\" at step {}: {cause}", excerpt(entry.name()), entry.step.unwrap_or(0)))
        })
    }

    fn checked(entry: &'a Entry, weights: Array, [q, k, v, bias]: [Option<Array>; 4]) -> Result<Self, String> {
        let weights = Stack::of(weights, "weights")?;
        let [layers, heads, rows, columns] = weights.shape;
        if rows.max(columns) > limits::POSITIONS || layers * heads > limits::RECORDED_HEADS {
            let [heads, tokens] = [limits::RECORDED_HEADS, limits::POSITIONS].map(grouped);
            return Err(format!(
                "the weights have the shape {:?}, and the limit is {heads} heads of {tokens} tokens",
                weights.shape
            ));
        }
        let fitted = |array: Option<Array>, what: &str, rows: usize, columns: Option<usize>| {
            let Some(stack) = array.map(|array| Stack::of(array, what)).transpose()? else { return Ok(None) };
            let [own_layers, own_heads, own_rows, own_columns] = stack.shape;
            let is_shared = [1, layers].contains(&own_layers) && heads % own_heads == 0;
            if is_shared && own_rows == rows && columns.is_none_or(|columns| columns == own_columns) {
                return Ok(Some(stack));
            }
            Err(format!("`{what}` has the shape {:?}, which does not fit weights of {:?}", stack.shape, weights.shape))
        };
        let queries = fitted(q, "queries", rows, None)?;
        let keys = fitted(k, "keys", columns, queries.as_ref().map(|queries| queries.shape[3]))?;
        if queries.is_some() != keys.is_some() {
            return Err("give both `queries` and `keys`, or neither".into());
        }
        let others = [queries, keys, fitted(v, "values", columns, None)?, fitted(bias, "bias", rows, Some(columns))?];
        let width = others[0].as_ref().map_or(0, |queries| queries.shape[3]);
        if let Some(v) = entry.score_vector.as_ref().filter(|v| v.len() != width) {
            return Err(format!("`score_vector` has {}, but the queries are {width} wide", counted(v.len(), "number")));
        }
        if let Some(position) = entry.padding.iter().find(|position| **position >= columns) {
            return Err(format!("`padding` names key {position}, but the keys run from 0 to {}", columns - 1));
        }
        let tokens = [
            tokens(entry.query_tokens.as_ref().or(entry.tokens.as_ref()).map(|raw| &**raw), rows, "queries")?,
            tokens(entry.key_tokens.as_ref().or(entry.tokens.as_ref()).map(|raw| &**raw), columns, "keys")?,
        ];
        Ok(Self { entry, layers, heads, weights, others, tokens })
    }

    /// As it is stated or named, or else as its tokens and its mask suggest.
    pub fn site(&self) -> Site {
        let [.., rows, columns] = self.weights.shape;
        let is_zero_ahead = |(at, weight): (usize, &f32)| at % columns <= at / columns % rows || *weight == 0.0;
        self.entry.site.or(Site::parse(self.entry.name()).ok()).unwrap_or_else(|| match () {
            () if self.entry.causal => Site::Decoder,
            () if rows != columns || self.tokens[0] != self.tokens[1] => Site::Cross,
            () if self.weights.numbers.iter().enumerate().all(is_zero_ahead) => Site::Decoder,
            () => Site::Encoder,
        })
    }

    /// Each with what looks wrong in it.
    pub fn heads_of(&self, layer: usize, attention: AttentionId) -> impl Iterator<Item = (HeadTrace, Option<Symptom>)> {
        let [.., rows, columns] = self.weights.shape;
        let [query_tokens, key_tokens] = [(&self.tokens[0], rows), (&self.tokens[1], columns)]
            .map(|(given, count)| given.clone().unwrap_or_else(|| (0..count).map(|at| at.to_string()).collect()));
        let patterns = Patterns::of_words(&query_tokens, &key_tokens, attention.site);
        (0..self.heads).map(move |head| {
            let [queries, keys, values, bias] =
                self.others.each_ref().map(|stack| stack.as_ref().map(|stack| stack.matrix(layer, head, self.heads)));
            let sharers = self.others[1].as_ref().map_or(1, |keys| self.heads / keys.shape[1]);
            let mut trace = HeadTrace {
                id: HeadId { attention, head },
                name: self.entry.name().into(),
                is_marker: key_tokens.iter().map(|token| looks_like_a_marker(token)).collect(),
                query_tokens: query_tokens.clone(),
                key_tokens: key_tokens.clone(),
                weights: self.weights.matrix(layer, head, self.heads),
                queries: queries.unwrap_or(DMatrix::zeros(rows, 0)),
                keys: keys.unwrap_or(DMatrix::zeros(columns, 0)),
                values: values.unwrap_or(DMatrix::zeros(columns, 0)),
                scores: DMatrix::zeros(rows, 0),
                group: head / sharers * sharers..(head / sharers + 1) * sharers,
                ..HeadTrace::default()
            };
            trace.context = &trace.weights * &trace.values;
            let symptom = self.finish(&mut trace, bias);
            for (query, row) in trace.weights.transpose().column_iter().enumerate().filter(|(_, row)| row.sum() != 0.0)
            {
                let seen = trace.visible[query].clone();
                patterns.tally(query, seen.start, &row.as_slice()[seen], &mut trace.tally);
            }
            (trace, symptom)
        })
    }

    /// Adds the mask and the scores.
    fn finish(&self, head: &mut HeadTrace, bias: Option<DMatrix<f32>>) -> Option<Symptom> {
        let (rows, columns) = head.weights.shape();
        // With a cache, the queries are the last of the keys.
        let cached = columns.saturating_sub(rows);
        let mut hidden = DMatrix::from_fn(rows, columns, |query, key| {
            (self.entry.causal && key > query + cached)
                || bias.as_ref().is_some_and(|bias| bias[(query, key)] == f32::NEG_INFINITY)
        });
        for &key in &self.entry.padding {
            hidden.column_mut(key).fill(true);
        }
        let in_weights = diagnosis::of_weights(&head.weights, &hidden);
        head.biases = bias.map(|bias| bias.map(|number| if number == f32::NEG_INFINITY { 0.0 } else { number }));
        head.biases.take_if(|bias| bias.iter().all(|number| *number == 0.0));
        if let Some(v) = self.entry.score_vector.clone() {
            head.rule = ScoreRule::Additive { v, bias: None, tanh: true };
        }
        let in_scores = scores::add(head, &mut hidden, self.entry.scale);
        head.sums_columns = matches!(in_weights, Some(Symptom::RowSum { columns_add_up: true, .. }));
        // Weight on a key that should be hidden must stay in sight.
        head.mask(hidden.zip_map(&head.weights, |is_hidden, weight| is_hidden && weight == 0.0));
        // Luong's one head has no scale by design.
        in_weights.or(in_scores.filter(|symptom| *symptom != Symptom::Unscaled || self.heads > 1))
    }
}

/// Ids may stand in for words.
fn tokens(raw: Option<&RawValue>, count: usize, axis: &str) -> Result<Option<Vec<String>>, String> {
    let Some(raw) = raw else { return Ok(None) };
    let listed: Vec<Value> =
        serde_json::from_str(raw.get()).map_err(|_| format!("the {axis}' tokens must be a list of strings"))?;
    if listed.len() != count {
        return Err(format!("there are {count} {axis}, but {}", counted(listed.len(), "token")));
    }
    Ok(Some(listed.iter().map(|token| token.as_str().map_or_else(|| token.to_string(), String::from)).collect()))
}

/// Such as `<eos>` or `[CLS]`.
fn looks_like_a_marker(token: &str) -> bool {
    matches!(token.as_bytes(), [b'<', _, .., b'>'] | [b'[', _, .., b']'])
}
