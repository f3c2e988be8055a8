//! Each way of generating against plain teacher forcing, on small models with sharp random weights.

use super::*;
use crate::nn::{Cell, ModelConfig, Positions, RnnConfig, TransformerConfig, Wiring};
use crate::tensor::{Buffers, Span};

static MARKERS: Markers =
    Markers { pad: Some(0), start: Some(1), end: Some(2), unknown: Some(3), unused: None, other_ends: Vec::new() };
const VOCABULARY: usize = 6;
const SOURCES: [&[usize]; 3] = [&[4, 5, 2], &[3, 2], &[5, 5, 4, 2]];

struct Case {
    model: Model,
    weights: Vec<f32>,
}

fn transformer() -> TransformerConfig {
    TransformerConfig { d_model: 12, heads: 3, d_ff: 10, ..TransformerConfig::default() }
}

fn case(config: &ModelConfig, seed: u64) -> Case {
    let model = Model::new(config, [VOCABULARY; 2]);
    let weights = model.tensors.draw(seed).data().iter().map(|weight| 1.5 * weight).collect();
    Case { model, weights }
}

fn cases() -> Vec<Case> {
    let configs = [
        ModelConfig::Transformer(transformer()),
        ModelConfig::Transformer(TransformerConfig { encoder_layers: 0, ..transformer() }),
        ModelConfig::Rnn(RnnConfig::default()),
        ModelConfig::Rnn(RnnConfig {
            cell: Cell::Lstm,
            query: Wiring::Luong,
            input_feeding: true,
            ..RnnConfig::default()
        }),
    ];
    configs.iter().flat_map(|config| (0..4).map(|seed| case(config, seed))).collect()
}

impl Case {
    fn batch(&self, sources: &[&[usize]], labels: &[Id]) -> Batch {
        let mut batch = Batch::default();
        for &source in sources {
            let (encoded, read) =
                if self.model.config.is_decoder_only() { (&[][..], source) } else { (source, &[][..]) };
            if !encoded.is_empty() {
                batch.source.push(encoded.iter().copied());
            }
            let labels = labels.iter().map(|&id| id as usize);
            batch.prefix.push([1].into_iter().chain(read.iter().copied()).chain(labels.clone().take(labels.len() - 1)));
            batch.labels.extend(labels);
        }
        batch.label_spans = Span::packed(sources.iter().map(|_| labels.len()));
        batch
    }

    fn generation(&self, decoding: Decoding, max_tokens: usize) -> Generation<'_> {
        Generation { model: &self.model, markers: &MARKERS, decoding, max_tokens, block: None, is_shown: false }
    }

    fn run(
        &self,
        sources: &[&[usize]],
        generate: impl FnOnce(&mut Pass, Option<&Memory>, &Batch, &[Wanted]) -> Vec<Generated>,
    ) -> Vec<Generated> {
        let batch = self.batch(sources, &[2]);
        let mut buffers = Buffers::default();
        let mut pass = self.model.pass(&self.weights[..], &[], &mut buffers);
        let memory = self.model.encode(&mut pass, &batch);
        let wanted: Vec<_> =
            (0..sources.len()).map(|example| Wanted { example, place: [0, example], picked: &[] }).collect();
        generate(&mut pass, memory.as_ref(), &batch, &wanted)
    }

    fn answers(&self, sources: &[&[usize]], generation: Generation) -> Vec<Generated> {
        self.run(sources, |pass, memory, batch, wanted| generation.answers(pass, memory, batch, wanted))
    }

    fn log_probability(&self, source: &[usize], ids: &[Id]) -> f64 {
        let batch = self.batch(&[source], ids);
        let mut buffers = Buffers::default();
        let mut pass = self.model.pass(&self.weights[..], &[], &mut buffers);
        let logits = self.model.forward(&mut pass, &batch);
        let (losses, _) = pass.tape.cross_entropy(logits, batch.labels, 0.0);
        -pass.tape.value(losses).data().iter().copied().map(f64::from).sum::<f64>()
    }
}

/// Every finished answer of up to four tokens.
fn every_answer() -> Vec<Vec<Id>> {
    let mut open = vec![Vec::new()];
    for index in 0..1 + 3 + 9 {
        let longer = [3, 4, 5].map(|token| [open[index].clone(), vec![token]].concat());
        open.extend(longer);
    }
    open.into_iter().map(|tokens| [tokens, vec![2]].concat()).collect()
}

#[test]
fn a_wide_beam_finds_what_trying_every_answer_finds() {
    let mut lengths = std::collections::BTreeSet::new();
    for case in cases() {
        for penalty in [0.0, 0.6, 4.0] {
            let decoding = Decoding { beam: Some(200), length_penalty: Some(penalty), ..Decoding::default() };
            for (source, found) in SOURCES.iter().zip(case.answers(&SOURCES, case.generation(decoding, 4))) {
                let score =
                    |ids: &Vec<Id>| case.log_probability(source, ids) / ((5.0 + ids.len() as f64) / 6.0).powf(penalty);
                let best = every_answer().into_iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap();
                assert_eq!(found.ids(), best);
                assert!((found.log_probability - case.log_probability(source, &best)).abs() < 1e-4);
                lengths.insert(best.len());
            }
        }
    }
    assert!(lengths.len() > 1);
}

#[test]
fn a_beam_of_one_is_greedy_bit_for_bit() {
    for case in cases() {
        let generation = case.generation(Decoding::default(), 9);
        let searched =
            case.run(&SOURCES, |pass, memory, batch, wanted| generation.beam_search(pass, memory, batch, wanted));
        assert_eq!(searched, case.answers(&SOURCES, generation));
    }
}

#[test]
fn a_shown_beam_gives_the_same_answer_with_its_logits() {
    for case in cases() {
        let generation = case.generation(Decoding { beam: Some(3), ..Decoding::default() }, 6);
        let shown = case.answers(&SOURCES, Generation { is_shown: true, ..generation });
        for (shown, plain) in shown.iter().zip(case.answers(&SOURCES, generation)) {
            assert_eq!((&shown.tokens, shown.log_probability), (&plain.tokens, plain.log_probability));
            let each = shown.logits.iter().zip(shown.ids());
            let total: f64 = each.map(|(logits, id)| probabilities(logits)[id as usize].1.ln()).sum();
            assert!((total - shown.log_probability).abs() < 1e-4);
        }
    }
}

#[test]
fn the_temperature_comes_first_then_top_k_then_top_p() {
    let logits = [9.0, 9.0, 0.1_f32.ln(), 0.4_f32.ln(), 0.2_f32.ln(), 0.3_f32.ln()];
    let percents = |temperature, top_k, top_p| {
        let decoding = Decoding { temperature: Some(temperature), top_k, top_p, ..Decoding::default() };
        let chances = decoding.chances(&logits, &MARKERS).into_iter();
        chances.map(|(id, chance)| (id, (100.0 * chance).round() as usize)).collect::<Vec<_>>()
    };
    assert_eq!(percents(1.0, None, None), [(2, 10), (3, 40), (4, 20), (5, 30)]);
    assert_eq!(percents(0.5, None, None), [(2, 3), (3, 53), (4, 13), (5, 30)]);
    assert_eq!(percents(1.0, Some(2), None), [(3, 57), (5, 43)]);
    assert_eq!(percents(1.0, None, Some(0.75)), [(3, 44), (5, 33), (4, 22)]);
    assert_eq!(percents(1.0, Some(3), Some(0.75)), [(3, 57), (5, 43)]);
    assert_eq!(percents(0.5, None, Some(0.5)), [(3, 100)]);
    assert_eq!(percents(0.0, None, None), [(3, 100)]);
}

#[test]
fn samples_follow_their_probabilities() {
    const SAMPLES: usize = 4000;
    let case = case(&ModelConfig::Transformer(transformer()), 1);
    let decoding = Decoding { temperature: Some(1.0), ..Decoding::default() };
    let answers = case.answers(&[SOURCES[0]; SAMPLES], case.generation(decoding, 2));
    let allowed =
        |before: &[Id]| [2, 3, 4, 5].map(|id| case.log_probability(SOURCES[0], &[before, &[id]].concat()).exp());
    let share = |before: &[Id], id: Id| allowed(before)[id as usize - 2] / allowed(before).iter().sum::<f64>();
    for (first, second) in [3, 4, 5].into_iter().flat_map(|first| [2, 3, 4, 5].map(|second| (first, second))) {
        let chance = share(&[], first) * share(&[first], second);
        let count = answers.iter().filter(|answer| answer.ids() == [first, second]).count() as f64;
        let expected = chance * SAMPLES as f64;
        assert!((count - expected).abs() < 4.0 * expected.sqrt() + 1.0, "{first} {second}: {count}, not {expected}");
    }
}

#[test]
fn past_its_block_the_model_reads_the_latest_tokens() {
    let config =
        TransformerConfig { encoder_layers: 0, positions: Positions::Learned, max_positions: 5, ..transformer() };
    let case = case(&ModelConfig::Transformer(config), 3);
    let markers = &Markers { end: None, unused: Some(2), ..MARKERS.clone() };
    let decoding = Decoding { temperature: Some(2.0), ..Decoding::default() };
    let generation = Generation { markers, block: Some(5), is_shown: true, ..case.generation(decoding, 12) };
    let answer = case.answers(&[&[4]], generation).remove(0);
    let text: Vec<usize> = [1, 4].into_iter().chain(answer.tokens.iter().map(|&id| id as usize)).collect();
    assert_eq!(answer.logits.len(), 12);
    for (logits, end) in answer.logits.iter().zip(2_usize..) {
        let mut batch = Batch { labels: vec![0], label_spans: Span::packed([1]), ..Batch::default() };
        batch.prefix.push(text[end.saturating_sub(5)..end].iter().copied());
        let mut buffers = Buffers::default();
        let mut pass = case.model.pass(&case.weights[..], &[], &mut buffers);
        let wanted = case.model.forward(&mut pass, &batch);
        assert!(logits.iter().zip(pass.tape.value(wanted).data()).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
