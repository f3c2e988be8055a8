//! The steps between a head's vectors and its score. The vectors, scores and weights are the trace's own.

use crate::inspect::{Adjustment, HeadTrace, ScoreRule};
use crate::language::t;
use crate::nn::Effect;

/// The name of a dot product's terms.
pub const PRODUCTS: &str = "q × k";

pub fn row_of(matrix: &nalgebra::DMatrix<f32>, row: usize) -> Vec<f32> {
    matrix.row(row).iter().copied().collect()
}

/// Vectors that lead from q and k to the terms of one score, each with its name. The last is summed.
pub fn stages(head: &HeadTrace, query: usize, key: usize) -> Vec<(&'static str, Vec<f32>)> {
    let q = row_of(&head.queries, query);
    let k = row_of(&head.keys, key);
    let pairwise = |left: &[f32], right: &[f32], with: fn(f32, f32) -> f32| {
        left.iter().zip(right).map(|(a, b)| with(*a, *b)).collect::<Vec<f32>>()
    };
    if let ScoreRule::Linear { queries, keys } = &head.rule {
        let [q, k] = [row_of(queries, query), row_of(keys, key)];
        let products = pairwise(&q, &k, |q, k| q * k);
        return vec![("φ(q)", q), ("φ(k)", k), ("φ × φ", products)];
    }
    let ScoreRule::Additive { v, bias, tanh } = &head.rule else {
        return vec![(PRODUCTS, pairwise(&q, &k, |q, k| q * k))];
    };
    let sum = pairwise(&q, &k, |q, k| q + k);
    let mut stages =
        vec![bias.as_ref().map_or(("q + k", sum.clone()), |bias| ("q+k+b", pairwise(&sum, bias, |sum, b| sum + b)))];
    if *tanh {
        stages.push(("tanh", stages[0].1.iter().map(|sum| sum.tanh()).collect()));
    }
    stages.push(("× v", pairwise(&stages[stages.len() - 1].1, v, |unit, v| unit * v)));
    stages
}

pub fn terms(head: &HeadTrace, query: usize, key: usize) -> Vec<f32> {
    stages(head, query, key).pop().map(|(_, terms)| terms).unwrap_or_default()
}

/// What turns the sum of the terms into the score, such as `÷4`. Empty if nothing does.
pub fn scaling(head: &HeadTrace, cell: (usize, usize)) -> String {
    let trimmed = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
    let written = |adjustment: &Adjustment| match *adjustment {
        Adjustment::Scale(d_k) => format!("÷{}", trimmed((d_k as f32).sqrt())),
        Adjustment::Gain(gain) => format!("×{}", trimmed(gain)),
        Adjustment::Bias => format!("{:+}", trimmed(head.biases.as_ref().map_or(0.0, |biases| biases[cell]))),
        Adjustment::Temperature(temperature) => format!("÷{temperature}"),
    };
    head.adjustments.iter().map(written).collect::<Vec<_>>().join(" ")
}

/// exp(score − shift) for each key, or 0 if it is masked, and the shift: 0 unless the numbers would be unreadable.
pub fn exponentials(head: &HeadTrace, query: usize) -> (Vec<f64>, f32) {
    let scores = row_of(&head.scores, query);
    let top = scores[head.visible[query].clone()].iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let shift = if (-2.0..17.0).contains(&top) { 0.0 } else { top.round() };
    let exp = |key: usize| if head.is_masked(query, key) { 0.0 } else { f64::from(scores[key] - shift).exp() };
    ((0..scores.len()).map(exp).collect(), shift)
}

/// weight × value. A muted head adds nothing.
pub fn contribution(head: &HeadTrace, query: usize, key: usize) -> Vec<f32> {
    let weight = if head.is_muted() { 0.0 } else { head.weights[(query, key)] };
    head.values.row(key).iter().map(|value| weight * value).collect()
}

/// Why the weights are not simply exp / Σ exp, if they are not.
pub fn exception(head: &HeadTrace) -> Option<&'static str> {
    let replaced = head.interventions.iter().any(|effect| matches!(effect, Effect::ReplaceRows(_)));
    if replaced {
        Some(t("an intervention has replaced weights"))
    } else if head.is_muted() {
        Some(t("muted: this head adds nothing"))
    } else if head.context_change().is_some() {
        Some(t("the context is replaced, so it is not this sum"))
    } else if head.sums_columns {
        Some(t("each exp is divided by its column's sum"))
    } else {
        head.departs_from_scores.then_some(t("the weights do not follow from these scores"))
    }
}
