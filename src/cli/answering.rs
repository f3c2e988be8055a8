//! What `generate` and `evaluate` share: the flags' settings, the inputs as tokens, and answering them in order.

use indexmap::IndexSet;
use itertools::Itertools;

use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::generate::{Decoding, Generated};
use crate::inspect::{Asked, Checkpoint, check_fits};
use crate::nn::Hook;
use crate::run::{Branch, Setup};
use crate::task::unknown_notice;
use crate::text::counted;
use crate::tokens::{Example, Id};

/// Answers between two moves of the progress bar.
const ROUND: usize = 1024;
const MOST_NAMED_LINES: usize = 10;

/// The flags over the scenario's `generate` block.
pub fn decoding(flags: Decoding, setup: &Setup) -> Result<Decoding> {
    let flag = |key: &str| format!("--{}", key.replace('_', "-"));
    flags.check().map_err(|error| Error::new(format!("{} {}", flag(&error.key().concat()), error.message())))?;
    let decoding = flags.over(setup.scenario.generate);
    let mut checkpoint = setup.unweighted();
    checkpoint.decoding = decoding;
    checkpoint.bytes_to_answer(checkpoint.generation(), 1)?;
    for (key, why) in decoding.idle_keys().into_iter().filter(|idle| flags.idle_keys().contains(idle)) {
        notice(&format!("{} has no effect: {why}", flag(key)));
    }
    Ok(decoding)
}

/// The model at the branch's step, generating by these settings, and the scenario's interventions.
pub fn model_of(branch: &mut Branch, decoding: Decoding) -> Result<(Checkpoint, Vec<Hook>)> {
    Ok((Checkpoint { decoding, ..branch.checkpoint() }, branch.hooks(&[])?))
}

/// Its ids, and the tokens that read as `<unk>`. What the model has no room for is refused.
pub fn read_input(setup: &Setup, text: &str) -> Result<(Vec<Id>, Vec<String>)> {
    let (source, unknown) = setup.task_for_input()?.read_input(text)?;
    let example = Example { source, ..Example::default() };
    check_fits(&setup.model, &setup.tokenizer, &example, setup.model.padding_to(0))?;
    Ok((example.source, unknown))
}

/// Each line's ids, or why it gets an empty answer. Notices say the same.
pub fn read_lines<'a>(
    setup: &Setup,
    file: &str,
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Vec<Result<Vec<Id>>> {
    let mut unknown = IndexSet::new();
    let mut skipped = 0;
    let mut read = Vec::new();
    for (number, line) in lines {
        let is_blank = crate::text::tidy(line).is_empty();
        let input = if is_blank { Err(Error::new("the line is empty")) } else { read_input(setup, line) };
        read.push(input.map(|(source, new)| {
            unknown.extend(new);
            source
        }));
        if let Some(Err(why)) = read.last() {
            skipped += 1;
            if skipped <= MOST_NAMED_LINES {
                notice(&format!("{file}, line {number}: {why}, so its answer is left empty"));
            }
        }
    }
    if skipped > MOST_NAMED_LINES {
        notice(&format!("{file}: in all, the answers to {} are left empty", counted(skipped, "line")));
    }
    if let Some(text) = unknown_notice(&unknown) {
        notice(&format!("{file}: {text}{}", if unknown.len() > 12 { " and more" } else { "" }));
    }
    read
}

/// Gives `take` each (input, sample) with its answer, in order, until it returns false. An input that was refused has
/// no answer.
pub fn answer_all(
    (checkpoint, hooks): &(Checkpoint, Vec<Hook>),
    sources: &[Result<Vec<Id>>],
    samples: usize,
    mut take: impl FnMut([usize; 2], Option<Generated>) -> bool,
) -> Result<()> {
    let bar = progress("generating", sources.len() * samples);
    let places = (0..sources.len()).cartesian_product(0..samples).map(<[usize; 2]>::from);
    for round in &places.chunks(ROUND) {
        let round: Vec<[usize; 2]> = round.collect();
        let ask = |&place: &[usize; 2]| Some(Asked { source: sources[place[0]].as_ref().ok()?, place });
        let mut answers = checkpoint.answers(&round.iter().filter_map(ask).collect::<Vec<_>>(), hooks)?.into_iter();
        let mut give = |&place: &[usize; 2]| take(place, sources[place[0]].as_ref().ok().and_then(|_| answers.next()));
        if !bar.suspend(|| round.iter().all(&mut give)) {
            break;
        }
        bar.inc(round.len() as u64);
    }
    Ok(())
}
