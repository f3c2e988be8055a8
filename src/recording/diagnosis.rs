//! What looks wrong in recorded weights. Each threshold leaves a sound model alone, at the price of missing mild cases.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::Curves;
use crate::inspect::{Finding, HeadTrace, Symptom, Trace};
use crate::nn::Site;

/// Room for bfloat16's rounding.
const SUM_TOLERANCE: f32 = 0.02;
const LEAK: f32 = 1e-3;
/// Steps that a trend is judged on.
const SAMPLES: usize = 6;
const NEARLY_EVERY: f32 = 0.85;
/// Before so many steps, a sound model's rows may not have come apart yet.
const PATIENCE: usize = 300;

/// `hidden` is what should be.
pub fn of_weights(weights: &DMatrix<f32>, hidden: &DMatrix<bool>) -> Option<Symptom> {
    if !weights.iter().all(|weight| weight.is_finite()) {
        return Some(Symptom::NotFinite);
    }
    // A query that is padding may see nothing, or have had its row cleared.
    let is_blank = weights.iter().all(|weight| *weight == 0.0);
    let counts = |query: &usize| {
        hidden.row(*query).iter().any(|is_hidden| !is_hidden) && (is_blank || weights.row(*query).amax() > 0.0)
    };
    let queries = (0..weights.nrows()).filter(counts).collect_vec();
    let sums = queries.iter().map(|&query| weights.row(query).sum());
    let sum = sums.max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))?;
    if (sum - 1.0).abs() > SUM_TOLERANCE {
        let adds_up = |sum: &f32| *sum == 0.0 || (sum - 1.0).abs() <= SUM_TOLERANCE;
        return Some(Symptom::RowSum { sum, columns_add_up: !is_blank && weights.row_sum().iter().all(adds_up) });
    }
    let leaked = weights.zip_map(hidden, |weight, is_hidden| if is_hidden { weight } else { 0.0 });
    let share = queries.iter().map(|&query| leaked.row(query).sum()).fold(0.0, f32::max);
    let is_on_padding = |key: usize| hidden.column(key).iter().all(|is_hidden| *is_hidden);
    let on_later_tokens =
        (0..weights.ncols()).any(|key| !is_on_padding(key) && leaked.column(key).amax() > LEAK / 10.0);
    (share > LEAK).then_some(Symptom::Leak { share, on_later_tokens })
}

/// `steps` are those that `trace_at` knows.
pub fn over_training(steps: &[usize], curves: &Curves, trace_at: impl Fn(usize) -> Option<Trace>) -> Option<Finding> {
    let &[first, _, .., last] = steps else { return None };
    let sampled = (0..SAMPLES).map(|sample| steps[sample * (steps.len() - 1) / (SAMPLES - 1)]).dedup();
    let figures =
        |trace: Trace| trace.heads.iter().filter_map(|head| Some((difference(head)?, top_weight(head)))).collect_vec();
    let all: Vec<Vec<(f32, f32)>> = sampled.map(|step| trace_at(step).map(figures)).collect::<Option<_>>()?;
    let later = &all[all.len() / 2..];
    let holds = |samples: &[Vec<(f32, f32)>], of_head: &dyn Fn(f32, f32) -> bool| {
        samples.iter().all(|heads| {
            let count = heads.iter().filter(|(difference, top)| of_head(*difference, *top)).count();
            count > 0 && count as f32 >= NEARLY_EVERY * heads.len() as f32
        })
    };
    let alike = if last - first >= PATIENCE { 0.01 } else { 1e-4 };
    // A sound model also grows sharp, but it does not start so, and its loss falls as it does.
    let from_the_start = first <= last / 10 && holds(&all, &|_, top| top > 0.8);
    let collapsed = later[0].len() >= 4 && holds(later, &|_, top| top > 0.97) && has_fallen(curves) != Some(true);
    let symptom = match () {
        () if from_the_start || collapsed => Symptom::Saturated,
        () if holds(later, &|difference, _| difference < alike) => Symptom::RowsAlike,
        () => return None,
    };
    Some(Finding { symptom, step: last, head: None })
}

/// None where no loss was logged.
fn has_fallen(curves: &Curves) -> Option<bool> {
    let (_, loss) = curves.iter().find(|(name, _)| name.to_lowercase().contains("loss"))?;
    Some(*loss.values().next_back()? < loss.values().next()? / 2.0)
}

/// The mean share of weight that moves from one row to the next, among the keys that both use. None with nothing to compare.
fn difference(head: &HeadTrace) -> Option<f32> {
    let between = |query: usize| {
        let both =
            (0..head.weights.ncols()).filter(|&key| !head.is_masked(query - 1, key) && !head.is_masked(query, key));
        let keys = both.filter(|&key| {
            head.id.attention.site != Site::Decoder || key < query || head.weights[(query - 1, key)] > 0.0
        });
        let pairs = keys.map(|key| (head.weights[(query - 1, key)], head.weights[(query, key)])).collect_vec();
        let (above, below) =
            pairs.iter().fold((f32::MIN_POSITIVE, f32::MIN_POSITIVE), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        (pairs.len() > 1).then(|| pairs.iter().map(|(a, b)| (a / above - b / below).abs()).sum::<f32>() / 2.0)
    };
    mean((1..head.weights.nrows()).filter_map(between))
}

/// Over the rows that have a real choice.
fn top_weight(head: &HeadTrace) -> f32 {
    let has_choice = |query: &usize| head.visible[*query].len() > 2;
    mean((0..head.weights.nrows()).filter(has_choice).map(|query| head.weights.row(query).max())).unwrap_or(0.0)
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f32)
}
