//! The scores that recorded queries and keys give, and whether the recorded weights follow from them.

use itertools::iproduct;
use nalgebra::DMatrix;

use crate::inspect::{Adjustment, HeadTrace, ScoreRule, Symptom};

/// The share of a row's weight that may lie elsewhere: room for bfloat16's rounding.
const TOLERANCE: f32 = 0.05;

/// A scale or a mask that was not stated is taken to be the usual one that fits best.
pub fn add(head: &mut HeadTrace, hidden: &mut DMatrix<bool>, stated_scale: Option<f32>) -> Option<Symptom> {
    let width = head.queries.ncols();
    if width == 0 {
        return None;
    }
    let (products, stated_scale) = match &head.rule {
        ScoreRule::Additive { v, .. } => {
            let term =
                |query, key, unit: usize| v[unit] * (head.queries[(query, unit)] + head.keys[(key, unit)]).tanh();
            let sum = |query, key| (0..width).map(|unit| term(query, key, unit)).sum();
            (DMatrix::from_fn(head.queries.nrows(), head.keys.nrows(), sum), stated_scale.or(Some(1.0)))
        }
        _ => (&head.queries * head.keys.transpose(), stated_scale),
    };
    let scores = |scale: f32| head.biases.iter().fold(&products * scale, |scores, bias| scores + bias);
    let usual = (width as f32).sqrt().recip();
    let scales = stated_scale.map_or(vec![usual, 1.0], |scale| vec![scale]);
    let masks = [hidden.clone(), with_evident_mask(hidden, &head.weights)];
    let tried =
        iproduct!(&masks, &scales).map(|(mask, &scale)| (gap(&scores(scale), mask, &head.weights), mask, scale));
    let (least, mask, scale) = tried.reduce(|best, next| if next.0 < best.0 / 2.0 { next } else { best })?;
    let follows = least <= TOLERANCE;
    let scale = if follows { scale } else { scales[0] };
    let is_evidently_unscaled = scale != scales[0] && gap(&scores(usual), mask, &head.weights) > TOLERANCE;
    head.scores = scores(scale);
    head.departs_from_scores = !follows;
    if follows {
        hidden.copy_from(mask);
    }
    let scaling = if (scale / usual - 1.0).abs() < 1e-4 { Adjustment::Scale(width) } else { Adjustment::Gain(scale) };
    head.adjustments.extend((scale != 1.0).then_some(scaling));
    head.adjustments.extend(head.biases.as_ref().map(|_| Adjustment::Bias));
    if follows {
        is_evidently_unscaled.then_some(Symptom::Unscaled)
    } else {
        Some(Symptom::NotFromScores { gap: least })
    }
}

/// Also hides keys that get nothing from any query, and the future if it gets nothing.
fn with_evident_mask(hidden: &DMatrix<bool>, weights: &DMatrix<f32>) -> DMatrix<bool> {
    let (rows, columns) = weights.shape();
    let is_later = |query: usize, key: usize| key > query + columns.saturating_sub(rows);
    let is_causal =
        iproduct!(0..rows, 0..columns).all(|(query, key)| !is_later(query, key) || weights[(query, key)] == 0.0);
    let is_unused: Vec<bool> = weights.column_iter().map(|column| column.iter().all(|weight| *weight == 0.0)).collect();
    hidden.map_with_location(|query, key, is_hidden| is_hidden || is_unused[key] || (is_causal && is_later(query, key)))
}

/// The most weight that any row has where the softmax of the scores has not.
fn gap(scores: &DMatrix<f32>, hidden: &DMatrix<bool>, weights: &DMatrix<f32>) -> f32 {
    let of_row = |query: usize| {
        let seen = || (0..scores.ncols()).filter(|&key| !hidden[(query, key)]).map(|key| (query, key));
        let top = seen().map(|cell| scores[cell]).fold(f32::NEG_INFINITY, f32::max);
        let total: f32 = seen().map(|cell| (scores[cell] - top).exp()).sum();
        seen().map(|cell| (weights[cell] - (scores[cell] - top).exp() / total).max(0.0)).sum()
    };
    (0..scores.nrows()).map(of_row).fold(0.0, f32::max)
}
