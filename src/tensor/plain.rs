//! The operations of attention as plain loops, one row at a time. Read these first.
//!
//! The program runs the tuned forms in `kernels/`, and `ops/tests/against_plain.rs` holds each to its plain form.

use std::ops::Range;

/// Attention, for one query of one head. The keys are [keys][d_k], the values [keys][d_v], and the result is [d_v].
pub fn attend(query: &[f32], keys: &[&[f32]], values: &[&[f32]], visible: Range<usize>) -> Vec<f32> {
    let scores: Vec<f32> = keys.iter().map(|key| scaled_dot_score(query, key)).collect();
    let weights = masked_softmax(&scores, visible);
    weighted_sum(&weights, values)
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

/// y = x Wᵀ + b. x is [inputs], W is [outputs][inputs], and b and y are [outputs].
pub fn linear(x: &[f32], weight: &[&[f32]], bias: &[f32]) -> Vec<f32> {
    (0..bias.len()).map(|output| dot(x, weight[output]) + bias[output]).collect()
}

/// score = q · k / √d_k
pub fn scaled_dot_score(query: &[f32], key: &[f32]) -> f32 {
    let d_k = key.len() as f32;
    dot(query, key) / d_k.sqrt()
}

/// score = v · tanh(q + k)
pub fn additive_score(query: &[f32], key: &[f32], v: &[f32]) -> f32 {
    let mut score = 0.0;
    for i in 0..v.len() {
        score += v[i] * (query[i] + key[i]).tanh();
    }
    score
}

/// weight[j] = exp(score[j]) / Σ exp(score), over the visible keys. A masked key gets 0. Both are [keys].
pub fn masked_softmax(scores: &[f32], visible: Range<usize>) -> Vec<f32> {
    // Subtracting the top score changes no weight, and keeps exp from overflowing.
    let top = scores[visible.clone()].iter().copied().fold(f32::MIN, f32::max);
    let mut exps = vec![0.0; scores.len()];
    for key in visible {
        exps[key] = (scores[key] - top).exp();
    }
    let total: f32 = exps.iter().sum();
    exps.iter().map(|exp| exp / total).collect()
}

/// d score[j] = weight[j] (d weight[j] − Σ weight d weight): raising one score takes weight from all the others.
pub fn softmax_gradient(weights: &[f32], d_weights: &[f32]) -> Vec<f32> {
    let mean = dot(weights, d_weights);
    (0..weights.len()).map(|key| weights[key] * (d_weights[key] - mean)).collect()
}

/// context = Σⱼ weight[j] value[j]. The weights are [keys], the values [keys][d_v], and the context is [d_v].
pub fn weighted_sum(weights: &[f32], values: &[&[f32]]) -> Vec<f32> {
    let mut context = vec![0.0; values[0].len()];
    for key in 0..weights.len() {
        for i in 0..context.len() {
            context[i] += weights[key] * values[key][i];
        }
    }
    context
}

/// y = gain (x − mean) / √(variance + ε) + bias. All are [d_model].
pub fn layer_norm(x: &[f32], gain: &[f32], bias: &[f32], epsilon: f32) -> Vec<f32> {
    let count = x.len() as f32;
    let mean = x.iter().sum::<f32>() / count;
    let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / count;
    let deviation = (variance + epsilon).sqrt();
    (0..x.len()).map(|i| gain[i] * (x[i] - mean) / deviation + bias[i]).collect()
}

/// loss = −ln p(label), where p = softmax(logits). The logits are [vocabulary].
pub fn cross_entropy(logits: &[f32], label: usize) -> f32 {
    let probabilities = masked_softmax(logits, 0..logits.len());
    -probabilities[label].ln()
}

/// d logit = p − 1 for the label, and p for every other token.
pub fn cross_entropy_gradient(logits: &[f32], label: usize) -> Vec<f32> {
    let mut gradient = masked_softmax(logits, 0..logits.len());
    gradient[label] -= 1.0;
    gradient
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The GRU's next state. `from_input` is W x + b and `from_state` is U h + b′, both [3 × hidden]; h is [hidden].
pub fn gru(from_input: &[f32], from_state: &[f32], h: &[f32]) -> Vec<f32> {
    let hidden = h.len();
    let unit = |i: usize| {
        let reset = sigmoid(from_input[i] + from_state[i]);
        let update = sigmoid(from_input[hidden + i] + from_state[hidden + i]);
        let new = (from_input[2 * hidden + i] + reset * from_state[2 * hidden + i]).tanh();
        (1.0 - update) * new + update * h[i]
    };
    (0..hidden).map(unit).collect()
}

/// The LSTM's next state and next cell. `sums` is W x + U h + b, [4 × hidden]; the cell is [hidden].
pub fn lstm(sums: &[f32], cell: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let hidden = cell.len();
    let unit = |i: usize| {
        let input = sigmoid(sums[i]);
        let forget = sigmoid(sums[hidden + i]);
        let new = sums[2 * hidden + i].tanh();
        let output = sigmoid(sums[3 * hidden + i]);
        let next_cell = forget * cell[i] + input * new;
        (output * next_cell.tanh(), next_cell)
    };
    (0..hidden).map(unit).unzip()
}

/// Adam (Kingma and Ba 2015, algorithm 1) for one weight.
#[derive(Default)]
pub struct Adam {
    mean: f32,
    mean_square: f32,
    steps: i32,
}

impl Adam {
    pub fn step(&mut self, weight: f32, gradient: f32, rate: f32, [beta1, beta2]: [f32; 2], epsilon: f32) -> f32 {
        self.steps += 1;
        self.mean = beta1 * self.mean + (1.0 - beta1) * gradient;
        self.mean_square = beta2 * self.mean_square + (1.0 - beta2) * gradient * gradient;
        // Both start at 0, so early on they are too small by these factors.
        let mean = self.mean / (1.0 - beta1.powi(self.steps));
        let mean_square = self.mean_square / (1.0 - beta2.powi(self.steps));
        weight - rate * mean / (mean_square.sqrt() + epsilon)
    }
}
