//! Hooks and incremental decoding, on models that stand alone: no scenario, task or tokenizer.

use super::*;
use crate::tensor::{Buffers, Span};

fn transformer(config: TransformerConfig) -> Model {
    let small = TransformerConfig { d_model: 12, heads: 3, d_ff: 10, ..config };
    Model::new(&ModelConfig::Transformer(small), [9, 9])
}

fn batch(sources: &[&[usize]], prefixes: &[Vec<usize>]) -> Batch {
    let mut batch = Batch::default();
    for (source, prefix) in sources.iter().zip(prefixes) {
        batch.source.push(source.iter().copied());
        batch.prefix.push(prefix.iter().copied());
        batch.labels.extend(prefix);
    }
    batch.label_spans = Span::packed(prefixes.iter().map(Vec::len));
    batch
}

/// The numbers at each of these points.
fn recorded<const N: usize>(model: &Model, hooks: &[Hook], points: [Point; N]) -> [Vec<f32>; N] {
    let weights = model.tensors.draw(1);
    let mut buffers = Buffers::default();
    let mut pass = model.pass(weights.data(), hooks, &mut buffers);
    pass.record(Recording::Everything);
    model.forward(&mut pass, &batch(&[&[4, 5, 6]], &[vec![1, 7]]));
    let find = |point| pass.recorded.iter().find(|recorded| recorded.point == point).unwrap().value;
    points.map(|point| pass.tape.value(find(point)).data().to_vec())
}

#[test]
fn a_hook_records_scales_and_replaces_a_feed_forward_output() {
    let model = transformer(TransformerConfig { norm: Norm::Pre, ..TransformerConfig::default() });
    let id = SublayerId::FeedForward { side: Side::Target, layer: 0 };
    let points = [Point::ResidualBefore(id), Point::SublayerOutput(id), Point::ResidualAfter(id)];
    let [before, output, _] = recorded(&model, &[], points);
    assert!(output.iter().all(|number| *number != 0.0));
    let on_output = |effect| vec![Hook { point: Point::SublayerOutput(id), head: None, effect }];
    for (hooks, share) in [(vec![], 1.0), (on_output(Effect::Divide(4.0)), 0.25), (on_output(Effect::Zero), 0.0)] {
        let [.., after] = recorded(&model, &hooks, points);
        let wanted: Vec<f32> = before.iter().zip(&output).map(|(before, output)| before + share * output).collect();
        assert_eq!(after, wanted);
    }
}

#[test]
fn a_hook_on_one_head_leaves_the_others_alone() {
    let model = transformer(TransformerConfig::default());
    let head = model.heads()[1];
    let points = [Point::Attention(head.attention, Stage::Context), Point::Logits];
    let [intact, intact_logits] = recorded(&model, &[], points);
    let [muted, muted_logits] = recorded(&model, &[Hook::mute(head)], points);
    for (index, (intact, muted)) in intact.chunks(4).zip(muted.chunks(4)).enumerate() {
        assert_eq!(muted, if index % 3 == 1 { &[0.0; 4] } else { intact });
    }
    assert_ne!(intact_logits, muted_logits);
}

#[test]
fn stepping_with_rows_dropped_swapped_and_repeated_equals_reading_everything() {
    let lstm = RnnConfig { cell: Cell::Lstm, query: Wiring::Luong, input_feeding: true, ..RnnConfig::default() };
    let models = [
        transformer(TransformerConfig::default()),
        transformer(TransformerConfig { causal_mask: false, ..TransformerConfig::default() }),
        transformer(TransformerConfig {
            positions: Positions::Rope,
            kv_heads: Some(1),
            ..TransformerConfig::default()
        }),
        transformer(TransformerConfig { positions: Positions::Alibi, window: Some(2), ..TransformerConfig::default() }),
        transformer(TransformerConfig { positions: Positions::Relative, ..TransformerConfig::default() }),
        transformer(TransformerConfig {
            attention: Weighting::Linear,
            window: Some(3),
            ..TransformerConfig::default()
        }),
        Model::new(&ModelConfig::Rnn(RnnConfig::default()), [9, 9]),
        Model::new(&ModelConfig::Rnn(lstm), [9, 9]),
    ];
    for model in models {
        let weights = model.tensors.draw(2);
        let [mut buffers, mut other_buffers] = [(); 2].map(|()| Buffers::default());
        let mut sources: Vec<&[usize]> = vec![&[4, 5, 2], &[6, 2], &[7, 8, 4, 2]];
        let mut sequences = vec![vec![1]; 3];
        let mut pass = model.pass(weights.data(), &[], &mut buffers);
        let memory = model.encode(&mut pass, &batch(&sources, &sequences));
        let mut decoder = model.incremental_decoder(&mut pass, memory.as_ref(), &[0, 1, 2], 6);
        for parents in [&[2, 0, 0][..], &[1, 2, 1], &[2, 0], &[1, 1], &[0]] {
            let features = decoder.step(&mut pass, memory.as_ref(), &sequences);
            let stepped = model.logits(&mut pass, features);
            let whole = batch(&sources, &sequences);
            let mut other = model.pass(weights.data(), &[], &mut other_buffers);
            let logits = model.forward(&mut other, &whole);
            let wanted = other.tape.gather(logits, whole.prefix.last_rows());
            assert!((pass.tape.value(stepped).to_nalgebra() - other.tape.value(wanted).to_nalgebra()).amax() < 1e-5);

            decoder.select(&mut pass, parents);
            sources = parents.iter().map(|&parent| sources[parent]).collect();
            let grown = |(&parent, token): (&usize, usize)| [sequences[parent].clone(), vec![token]].concat();
            sequences = parents.iter().zip(4..).map(grown).collect();
        }
    }
}
