//! The keys that change how the answer is generated.

use super::super::{Context, ViewCommand, Views};
use crate::error::{Error, Result};
use crate::generate::Decoding;
use crate::language::t;
use crate::scenario::{Document, Source};
use crate::ui::next_of;

const TEMPERATURES: [f64; 12] = [0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 1.0, 1.2, 1.5, 2.0, 3.0, 5.0];

pub const ALL: &[ViewCommand] = &[
    ViewCommand {
        keys: "(",
        usage: "cooler",
        does: "sample at a lower temperature",
        run: |views, context, _| {
            change(views, context, |now| {
                let lower = TEMPERATURES.into_iter().rfind(|&next| next < now.temperature());
                sampling(now, lower.unwrap_or(TEMPERATURES[0]))
            })
        },
    },
    ViewCommand {
        keys: ")",
        usage: "warmer",
        does: "sample at a higher temperature",
        run: |views, context, _| {
            change(views, context, |now| {
                let higher = TEMPERATURES.into_iter().find(|&next| next > now.temperature());
                sampling(now, if now.is_sampling() { higher.unwrap_or(now.temperature()) } else { 1.0 })
            })
        },
    },
    ViewCommand {
        keys: "T",
        usage: "top-k",
        does: "sample from the 10, 5, 3 or 2 likeliest, or all",
        run: |views, context, _| {
            let counts = [None, Some(10), Some(5), Some(3), Some(2)];
            change(views, context, |now| Decoding { top_k: next_of(&counts, now.top_k, 1), ..as_sampling(now) })
        },
    },
    ViewCommand {
        keys: "N",
        usage: "top-p",
        does: "sample from the likeliest 95, 90, 80 or 50%, or all",
        run: |views, context, _| {
            let shares = [None, Some(0.95), Some(0.9), Some(0.8), Some(0.5)];
            change(views, context, |now| Decoding { top_p: next_of(&shares, now.top_p, 1), ..as_sampling(now) })
        },
    },
    ViewCommand {
        keys: "A",
        usage: "again",
        does: "another sample",
        run: |views, context, _| {
            let next_seed = |now: Decoding| now.seed.unwrap_or(0).wrapping_add(now.is_sampling().into());
            change(views, context, |now| Decoding { seed: Some(next_seed(now)), ..as_sampling(now) })
        },
    },
    ViewCommand {
        keys: "B",
        usage: "beam",
        does: "a beam of 2, 3, 5 or 8, or none",
        run: |views, context, _| change(views, context, |now| with_beam(now, next_of(&[1, 2, 3, 5, 8], now.beam(), 1))),
    },
    ViewCommand {
        keys: "G",
        usage: "greedy",
        does: "always the likeliest token",
        run: |views, context, _| change(views, context, |now| with_beam(now, 1)),
    },
    ViewCommand {
        keys: "",
        usage: "decode NAME=VALUE…",
        does: "any key of `generate`: top_k=3 max_tokens=200",
        run: |views, context, text| {
            let asked = parse(text)?;
            change(views, context, |now| asked.over(now))
        },
    },
];

/// From what the view has asked for, and not from the last snapshot, so that quick keys all count.
fn change(views: &mut Views, context: &mut Context, to: impl FnOnce(Decoding) -> Decoding) -> Result<String> {
    let inspection = &context.snapshot.inspection;
    inspection.setup.task_for_input()?;
    let checkpoint = inspection.setup.unweighted();
    let mut input = inspection.answer.input.clone();
    input.decoding_options.decoding = views.generate.decoding;
    input.decoding_options.decoding = to(checkpoint.generation_for(&input).decoding);
    checkpoint.bytes_to_answer(checkpoint.generation_for(&input), input.example.source.len())?;
    views.generate.decoding = input.decoding_options.decoding;
    Ok(String::new())
}

/// A beam of one puts the scenario's own cut-offs aside, so that they can be turned off.
fn sampling(now: Decoding, temperature: f64) -> Decoding {
    Decoding { beam: Some(1), temperature: Some(temperature), ..now }
}

fn as_sampling(now: Decoding) -> Decoding {
    sampling(now, if now.is_sampling() { now.temperature() } else { 1.0 })
}

fn with_beam(now: Decoding, beam: usize) -> Decoding {
    Decoding { beam: Some(beam), ..Decoding::default() }.over(now)
}

fn parse(text: &str) -> Result<Decoding> {
    if text.is_empty() {
        return Err(Error::new(t("give a setting, such as top_k=3")));
    }
    let settings: Vec<String> = text.split_whitespace().map(|setting| format!("generate.{setting}")).collect();
    let empty = Source { name: "the command".into(), text: String::new() };
    let decoding: Decoding = Document::parse(empty.into())?.with_settings(&settings)?.block("generate")?;
    decoding.check().map(|()| decoding)
}
