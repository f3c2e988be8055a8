//! Each tuned operation gives what its plain form does, on seeded random shapes and masks.

use super::{Case, numbers};
use crate::tensor::NormRule;
use crate::tensor::random::{Purpose, stream};
use crate::tensor::{AdamStep, Buffers, Matrix, Squash, Tape, Var, plain};

fn for_many_shapes(compare: impl Fn(&mut Case)) {
    let mut buffers = Buffers::default();
    for seed in 0..40 {
        let weights = numbers(seed, 20_000);
        let tape = Tape::new(&weights[..], &mut buffers);
        compare(&mut Case { tape, shapes: stream(seed, Purpose::Batch, &[]), used: 0 });
    }
}

#[track_caller]
fn near(fast: &[f32], plain: &[f32]) {
    assert_eq!(fast.len(), plain.len());
    assert!(fast.iter().zip(plain).all(|(a, b)| (a - b).abs() < 2e-5 * (1.0 + b.abs())), "{fast:?}\n{plain:?}");
}

/// Runs the backward pass from a made-up gradient at `output`.
fn backward_from(tape: &mut Tape, output: Var) {
    let (rows, cols) = tape.value(output).shape();
    let d_output = Matrix::from_rows(rows, cols, &numbers(99, rows * cols));
    let loss = tape.record(Matrix::zeros(1, 1), move |back, _| back.grads.put(output, d_output));
    tape.backward_keeping(loss, 1.0, &mut vec![0.0; tape.weights.learned.len()]);
}

#[test]
fn attention() {
    for_many_shapes(|case| {
        let additive = case.size(2) == 1;
        let heads = if additive { 1 } else { case.size(3) };
        let (layout, [q, k, values]) = case.attention(heads);
        let d_k = case.tape.value(q).cols() / heads;
        let v = case.input(1, d_k);
        let tape = &mut case.tape;
        let scores = if additive {
            tape.additive_scores(q, k, v, Squash::Tanh, &layout)
        } else {
            tape.dot_scores(q, k, (d_k as f32).sqrt().recip(), &layout)
        };
        let weights = tape.masked_softmax(scores, &layout);
        let context = tape.weighted_sum(weights, values, &layout);
        backward_from(tape, context);
        for (example, grid, head) in layout.each_head() {
            let own = |var: Var, row: usize| {
                let width = tape.value(var).cols() / heads;
                &tape.value(var).row(row)[head * width..][..width]
            };
            for (query, row) in grid.queries.range().enumerate() {
                let score = |key| {
                    if additive {
                        plain::additive_score(own(q, row), own(k, key), tape.value(v).data())
                    } else {
                        plain::scaled_dot_score(own(q, row), own(k, key))
                    }
                };
                let plain_scores: Vec<f32> = grid.keys.range().map(score).collect();
                let plain_weights = plain::masked_softmax(&plain_scores, layout.visible(grid, query));
                let plain_values: Vec<&[f32]> = grid.keys.range().map(|key| own(values, key)).collect();
                let start = layout.block(example, head).start + query * grid.stride();
                let cells = |grids: &Matrix| grids.data()[start..][..grid.keys.len].to_vec();
                near(&cells(tape.value(weights)), &plain_weights);
                near(own(context, row), &plain::weighted_sum(&plain_weights, &plain_values));
                if !additive {
                    let keys: Vec<&[f32]> = grid.keys.range().map(|key| own(k, key)).collect();
                    near(
                        own(context, row),
                        &plain::attend(own(q, row), &keys, &plain_values, layout.visible(grid, query)),
                    );
                }
                let d_scores = plain::softmax_gradient(&plain_weights, &cells(tape.grad(weights).unwrap()));
                near(&cells(tape.grad(scores).unwrap()), &d_scores);
            }
        }
    });
}

#[test]
fn linear_and_layer_norm() {
    for_many_shapes(|case| {
        let (x, rows, cols) = case.any_input();
        let outputs = 3 + case.size(40);
        let weight = case.param(outputs, cols);
        let [bias, gain] = [(); 2].map(|()| case.param(1, outputs));
        let tape = &mut case.tape;
        let y = tape.linear(x, weight, Some(bias));
        let normed = tape.layer_norm(y, NormRule { centres: true, epsilon: 1e-5 }, gain, Some(bias));
        let weight: Vec<&[f32]> = tape.weights.learned[weight.range()].chunks(cols).collect();
        let [bias, gain] = [bias, gain].map(|param| &tape.weights.learned[param.range()]);
        for row in 0..rows {
            near(tape.value(y).row(row), &plain::linear(tape.value(x).row(row), &weight, bias));
            near(tape.value(normed).row(row), &plain::layer_norm(tape.value(y).row(row), gain, bias, 1e-5));
        }
    });
}

#[test]
fn cross_entropy() {
    for_many_shapes(|case| {
        let (logits, rows, cols) = case.any_input();
        let labels: Vec<usize> = (0..rows).map(|_| case.size(cols) - 1).collect();
        let tape = &mut case.tape;
        let (losses, _) = tape.cross_entropy(logits, labels.clone(), 0.0);
        tape.backward_keeping(losses, 1.0, &mut vec![0.0; tape.weights.learned.len()]);
        for (row, label) in labels.into_iter().enumerate() {
            let given = tape.value(logits).row(row);
            near(tape.value(losses).row(row), &[plain::cross_entropy(given, label)]);
            near(tape.grad(logits).unwrap().row(row), &plain::cross_entropy_gradient(given, label));
        }
    });
}

#[test]
fn gru_and_lstm() {
    for_many_shapes(|case| {
        let (state, rows, hidden) = case.any_input();
        let [from_input, from_state, sums] = [3, 3, 4].map(|gates| case.input(rows, gates * hidden));
        let gru = case.tape.gru(from_input, from_state, state);
        let (lstm, cell) = case.tape.lstm(sums, state);
        for row in 0..rows {
            let of = |var| case.tape.value(var).row(row);
            near(of(gru), &plain::gru(of(from_input), of(from_state), of(state)));
            let (plain_state, plain_cell) = plain::lstm(of(sums), of(state));
            near(of(lstm), &plain_state);
            near(of(cell), &plain_cell);
        }
    });
}

#[test]
fn adam() {
    let betas = [0.9_f32, 0.99];
    let mut weights = numbers(0, 37);
    let mut plain_weights = weights.clone();
    let mut plain_states: Vec<plain::Adam> = weights.iter().map(|_| plain::Adam::default()).collect();
    let [mut means, mut squares] = [[0.0; 37]; 2];
    for step in 1..=5 {
        let gradient = numbers(step as u64, 37);
        let fast = AdamStep {
            clip_factor: 1.0,
            decay: 0.0,
            shrink: 1.0,
            betas,
            complements: betas.map(|beta| 1.0 - beta),
            epsilon: 1e-8,
            step_size: 0.1 / (1.0 - betas[0].powi(step)),
            correction: (1.0 - betas[1].powi(step)).sqrt().recip(),
        };
        fast.apply(&mut weights, &gradient, &mut means, &mut squares);
        for ((weight, state), gradient) in plain_weights.iter_mut().zip(&mut plain_states).zip(gradient) {
            *weight = state.step(*weight, gradient, 0.1, betas, 1e-8);
        }
        near(&weights, &plain_weights);
    }
}
