//! Every operation's gradient against finite differences, on seeded random shapes.

mod against_plain;

use std::panic::catch_unwind;
use std::rc::Rc;

use crate::tensor::kernels::product::{Onto, product};
use crate::tensor::kernels::transpose::transpose;
use crate::tensor::matrix::view;
use crate::tensor::random::{Generator, Purpose, below, stream, unit};
use crate::tensor::{
    Activation, Buffers, Grid, Layout, Mask, Matrix, NormRule, Param, RowRule, Span, Squash, Tape, Var,
};

/// Hands out inputs as slices of the weights, so that their gradients can be read.
struct Case<'a> {
    tape: Tape<'a>,
    shapes: Generator,
    used: usize,
}

impl Case<'_> {
    fn size(&mut self, most: usize) -> usize {
        1 + below(&mut self.shapes, most)
    }

    fn param(&mut self, rows: usize, cols: usize) -> Param {
        self.used += rows * cols;
        Param::new(self.used - rows * cols, rows, cols)
    }

    fn input(&mut self, rows: usize, cols: usize) -> Var {
        let table = self.param(rows, cols);
        self.tape.look_up(table, (0..rows).collect())
    }

    fn any_input(&mut self) -> (Var, usize, usize) {
        let rows = self.size(19);
        let cols = 1 + self.size(37);
        (self.input(rows, cols), rows, cols)
    }

    /// A ragged batch with padding, with queries, keys and values for it.
    fn attention(&mut self, heads: usize) -> (Rc<Layout>, [Var; 3]) {
        let examples = self.size(3);
        let queries = Span::packed((0..examples).map(|_| self.size(9)));
        let keys = Span::packed((0..examples).map(|_| self.size(21)));
        let query_rows = queries[examples - 1].range().end;
        let key_rows = keys[examples - 1].range().end;
        let grid =
            |(queries, keys): (Span, Span)| Grid { queries, keys, unmasked: self.size(keys.len), first_query: 0 };
        let grids = queries.into_iter().zip(keys).map(grid).collect();
        let d_k = heads * self.size(19);
        let d_v = heads * self.size(19);
        let mut reach = || Some(self.size(8) - 1).filter(|keys| *keys < 5);
        let mask = Mask { before: reach(), after: reach() };
        let layout = Rc::new(Layout::new(grids, heads, mask));
        (layout, [self.input(query_rows, d_k), self.input(key_rows, d_k), self.input(key_rows, d_v)])
    }
}

fn numbers(seed: u64, count: usize) -> Vec<f32> {
    let mut generator = stream(seed, Purpose::Weights, &[]);
    // Clear of 0, where ReLU has no gradient to find.
    (0..count).map(|_| 2.0 * unit(&mut generator) - 1.0).map(|x| x + 0.05 * x.signum()).collect()
}

fn check(build: impl Fn(&mut Case) -> Var) {
    const STEP: f32 = 4e-3;
    // Shared between cases, so that leftovers in reused buffers would show.
    let mut buffers = Buffers::default();
    let mut largest_grad = 0.0_f64;
    for seed in 0..25 {
        let mut run = |weights: &[f32]| {
            let mut case =
                Case { tape: Tape::new(weights, &mut buffers), shapes: stream(seed, Purpose::Batch, &[]), used: 0 };
            let output = build(&mut case);
            let Case { mut tape, used, .. } = case;
            let (rows, cols) = tape.value(output).shape();
            let factors = numbers(seed + 1000, rows * cols);
            let terms = tape.value(output).data().iter().zip(&factors).map(|(&y, &f)| f64::from(y) * f64::from(f));
            let loss: f64 = terms.sum();
            let total = tape.record(Matrix::zeros(1, 1), move |back, _| {
                back.grads.put(output, Matrix::from_rows(rows, cols, &factors));
            });
            let mut gradient = vec![0.0; weights.len()];
            tape.backward(total, 1.0, &mut gradient);
            (loss, gradient, used)
        };
        let mut weights = numbers(seed, 20_000);
        let (_, gradient, used) = run(&weights);
        for index in (0..used).step_by(used / 60 + 1) {
            let original = weights[index];
            let [above, under] = [STEP, -STEP].map(|step| {
                weights[index] = original + step;
                run(&weights).0
            });
            weights[index] = original;
            let wanted = (above - under) / f64::from(2.0 * STEP);
            let found = f64::from(gradient[index]);
            assert!(
                (wanted - found).abs() < 3e-3 * (1.0 + wanted.abs()),
                "seed {seed}, input {index}: {found}, not {wanted}"
            );
            largest_grad = largest_grad.max(wanted.abs());
        }
    }
    assert!(largest_grad > 0.05, "the case has no slope to check");
}

#[test]
fn products_match_nalgebra_in_every_orientation() {
    let mut shapes = stream(0, Purpose::Batch, &[]);
    for seed in 0..340 {
        let [m, n, k] =
            [0; 3].map(|_| [4, 20, 90, 600][below(&mut shapes, 4)]).map(|most| 1 + below(&mut shapes, most));
        // A lone row has a tile of its own.
        let m = if seed < 300 { m } else { 1 };
        let random = |rows, cols, salt: u64| Matrix::from_rows(rows, cols, &numbers(seed + salt, rows * cols));
        let a = random(m, k, 1);
        let a_turned = random(k, m, 2);
        let b = random(k, n, 3);
        let b_turned = random(n, k, 4);
        let left = if seed % 2 == 0 { a.view() } else { a_turned.transposed() };
        let right = if seed % 4 < 2 { b.view() } else { b_turned.transposed() };
        let mut out = random(m, n, 5);
        let wanted = out.to_nalgebra() + left.clone_owned() * right.clone_owned();
        product(left, right, Onto::Output, out.data_mut(), n);
        assert!((out.to_nalgebra() - wanted).amax() < 1e-3, "{m}×{n}×{k}");
    }
}

#[test]
fn a_block_whose_size_wraps_round_is_refused() {
    let stride = usize::MAX / 2 + 1;
    let small = Matrix::zeros(8, 8);
    let multiply = || product(small.view(), small.view(), Onto::Zero, &mut [0.0; 64], stride);
    let turn = || transpose(small.data(), 8, (8, 7), &mut [0.0; 64], stride);
    for outcome in [catch_unwind(multiply), catch_unwind(turn), catch_unwind(|| _ = view(&[0.0; 8], 3, 8, stride))] {
        assert!(outcome.unwrap_err().downcast_ref::<String>().unwrap().contains("extent fits"));
    }
}

#[test]
fn linear() {
    check(|case| {
        let (x, _, cols) = case.any_input();
        let outputs = case.size(70);
        let weight = case.param(outputs, cols + 3).column_block(2, cols);
        let bias = case.param(1, outputs);
        case.tape.linear(x, weight, Some(bias))
    });
}

#[test]
fn recurrent_weights_used_several_times() {
    check(|case| {
        let (x, rows, cols) = case.any_input();
        let weight = case.param(cols, cols);
        let bias = case.param(1, cols);
        let other = case.param(cols, cols);
        let biased = case.tape.recurrent(weight, Some(bias), rows);
        let plain = case.tape.recurrent(other, None, rows);
        (0..2).fold(x, |x, _| {
            let y = case.tape.recur(x, &biased, None);
            let sum = case.tape.recur(x, &plain, Some(y));
            case.tape.scale(sum, 0.2)
        })
    });
}

#[test]
fn activations() {
    for activation in [
        Activation::Tanh,
        Activation::Relu,
        Activation::Gelu,
        Activation::ExactGelu,
        Activation::Silu,
        Activation::EluPlusOne,
    ] {
        check(|case| {
            let x = case.any_input().0;
            case.tape.activate(x, activation)
        });
    }
}

#[test]
fn sums_and_a_learned_length() {
    check(|case| {
        let (x, _, cols) = case.any_input();
        let bias = case.param(1, cols);
        let biased = case.tape.add_bias(x, bias);
        let length = case.param(1, 1);
        let unit = case.tape.with_length(biased, length);
        case.tape.add(unit, x)
    });
}

#[test]
fn picking_rows() {
    check(|case| {
        let (x, rows, cols) = case.any_input();
        let picks = (0..5).map(|_| case.size(rows) - 1).collect();
        let gathered = case.tape.gather(x, picks);
        let collected = case.tape.collect(vec![Some((gathered, 4)), None, Some((x, 0)), Some((x, 0))], cols);
        let first = case.tape.first_rows(gathered, 4);
        case.tape.beside(collected, first)
    });
}

#[test]
fn dropout() {
    check(|case| {
        let (x, rows, _) = case.any_input();
        case.tape.dropout(x, 0.3, &Span::packed([rows]), &mut [stream(1, Purpose::Dropout, &[])])
    });
}

#[test]
fn gru() {
    check(|case| {
        let (state, rows, hidden) = case.any_input();
        let given = case.input(rows, 3 * hidden);
        let carried = case.input(rows, 3 * hidden);
        case.tape.gru(given, carried, state)
    });
}

#[test]
fn lstm() {
    check(|case| {
        let (cell, rows, hidden) = case.any_input();
        let sums = case.input(rows, 4 * hidden);
        let (state, cell) = case.tape.lstm(sums, cell);
        let both = case.tape.beside(state, cell);
        [state, cell, both][case.size(3) - 1]
    });
}

#[test]
fn layer_norm() {
    check(|case| {
        let rows = case.size(9);
        let cols = 4 + case.size(37);
        let x = case.input(rows, cols);
        let gain = case.param(1, cols);
        let bias = case.param(1, cols);
        let centres = case.size(2) == 1;
        case.tape.layer_norm(x, NormRule { centres, epsilon: 1e-5 }, gain, centres.then_some(bias))
    });
}

#[test]
fn cross_entropy() {
    for smoothing in [0.0, 0.2] {
        check(|case| {
            let (logits, rows, cols) = case.any_input();
            let labels = (0..rows).map(|_| case.size(cols) - 1).collect();
            case.tape.cross_entropy(logits, labels, smoothing).0
        });
    }
}

#[test]
fn dot_scores_gain_softmax_and_weighted_sum() {
    for down_columns in [false, true] {
        check(|case| {
            let heads = case.size(3);
            let (layout, [q, k, v]) = case.attention(heads);
            let scores = case.tape.dot_scores(q, k, 0.7, &layout);
            let gain = case.param(1, 1);
            let scores = case.tape.gain(scores, gain, &layout);
            let softmax = if down_columns { Tape::softmax_down_columns } else { Tape::masked_softmax };
            let weights = softmax(&mut case.tape, scores, &layout);
            case.tape.weighted_sum(weights, v, &layout)
        });
    }
}

#[test]
fn additive_scores() {
    for squash in [Squash::Tanh, Squash::None] {
        check(|case| {
            let (layout, [q, k, values]) = case.attention(1);
            let v = case.input(1, case.tape.value(q).cols());
            let scores = case.tape.additive_scores(q, k, v, squash, &layout);
            let weights = case.tape.masked_softmax(scores, &layout);
            case.tape.weighted_sum(weights, values, &layout)
        });
    }
}

#[test]
fn scrambled_heads() {
    check(|case| {
        let heads = case.size(4);
        let width = case.size(9);
        let spans = Span::packed([case.size(5), case.size(5)]);
        let x = case.input(spans[1].range().end, heads * width);
        let undo = case.size(2) == 1;
        case.tape.scramble_heads(x, &spans, heads, undo)
    });
}

#[test]
fn interventions() {
    for rule in [RowRule::Uniform, RowRule::Hard, RowRule::Force { query: 1, key: 0 }] {
        check(|case| {
            let (layout, [q, k, v]) = case.attention(3);
            // A strong first key keeps the top key from changing within a finite difference.
            let mut lead = Matrix::zeros(1, layout.cells());
            for (example, grid, _) in layout.each_head() {
                for query in 0..grid.queries.len {
                    lead.data_mut()[layout.row(example, 1, query).start] = 9.0;
                }
            }
            let scores = case.tape.dot_scores(q, k, 0.5, &layout);
            let lead = case.tape.constant(lead);
            let scores = case.tape.add(scores, lead);
            let scores = case.tape.scale_grids(scores, vec![1.7, 1.0, 0.4], &layout);
            let weights = case.tape.masked_softmax(scores, &layout);
            let weights = case.tape.replace_weights(weights, &[(1, rule)], &layout);
            let context = case.tape.weighted_sum(weights, v, &layout);
            case.tape.scale_columns(context, vec![1.0, 0.5, 0.0])
        });
    }
}
