//! `examples`: what one head does, over the lines of a file.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Output;
use super::answering::LeftOut;
use super::arguments::{Common, Examples, HeadFlags};
use super::inspect::json::of_id;
use super::opening::exit_status;
use super::output::{notice, progress, short};
use crate::error::{Error, Result};
use crate::inspect::{HeadExamples, StrongCell};
use crate::nn::{HeadId, Side};
use crate::run::{History, InputChoice, Setup};
use crate::task::Prompts;
use crate::text::{counted, percent};
use crate::train::matching_heads;
use crate::ui::token_label;
use crate::ui::words::examples::{Piece, pieces};

/// Of the tokens that it looks from and at, and of its distances.
const LISTED: usize = 10;
/// Tokens on each side of a query or a key.
const AROUND: usize = 5;

pub fn run(own: &Examples, common: &Common, output: &mut Output) -> Result<u8> {
    let mut ready = None;
    let (mut opened, index) = common.open_at(&own.what, own.step, History::Least, |_, setup| {
        ready = Some((the_one_head(own, setup)?, setup.prompts_to_read(&own.data)?));
        Ok(())
    })?;
    let (head, prompts) = ready.expect("read before training");
    prompts.notices.iter().for_each(|text| notice(text));
    let branch = &mut opened.run.branches[index];
    let (setup, checkpoint, hooks) = (branch.setup().clone(), branch.checkpoint(), branch.hooks(&[])?);
    let mut examples = HeadExamples::default();
    let mut left_out = LeftOut::new(&prompts.file);
    let bar = progress("reading", prompts.rows.len());
    for (index, row) in bar.wrap_iter(prompts.rows.iter().enumerate()) {
        match setup
            .input(&InputChoice::Typed(row.probe()), 0)
            .and_then(|input| checkpoint.sighting(&input, head, own.with_markers, &hooks))
        {
            Ok(sighting) => examples.add(index, sighting, own.top),
            Err(why) => bar.suspend(|| left_out.add(row.line, why)),
        }
    }
    drop(bar);
    checkpoint.weights.check_unchanged()?;
    let left_out = left_out.finish(examples.inputs)?;
    output.emit(&of_id(head, fields(&examples, &prompts, left_out)));
    print(head, &examples, &prompts, setup.tokenizer.gap(Side::Source), output);
    Ok(exit_status(&opened))
}

fn the_one_head(own: &Examples, setup: &Setup) -> Result<HeadId> {
    setup.task_for_input()?;
    let heads = setup.model.heads();
    let found = matching_heads(&heads, &own.heads.selector())?;
    match found[..] {
        [only] => Ok(heads[only]),
        _ => {
            let HeadFlags { site, layer, head } = own.heads;
            let flags = [("--site", site.is_none()), ("--layer", layer.is_none()), ("--head", head.is_none())];
            let missing = flags.iter().filter(|(_, is_missing)| *is_missing).map(|(flag, _)| flag).join(", ");
            Err(Error::new(format!("{} are meant", counted(found.len(), "head")))
                .help(format!("name one, with {missing}")))
        }
    }
}

fn fields(examples: &HeadExamples, prompts: &Prompts, left_out: Value) -> Value {
    let around =
        |tokens: &[String], at: usize| json!(tokens[at.saturating_sub(AROUND)..tokens.len().min(at + AROUND + 1)]);
    let example = |cell: &StrongCell| {
        let row = &prompts.rows[cell.input];
        json!({
            "query": cell.query,
            "key": cell.key,
            "weight": short(cell.weight),
            "line": row.line,
            "input": row.input,
            "query_token": cell.query_tokens[cell.query],
            "key_token": cell.key_tokens[cell.key],
            "around_query": around(&cell.query_tokens, cell.query),
            "around_key": around(&cell.key_tokens, cell.key),
        })
    };
    let tokens = |shares: Vec<(&String, f64)>| {
        shares.into_iter().map(|(token, share)| json!({"token": token, "share": share})).collect::<Value>()
    };
    let distances =
        examples.distances(LISTED).into_iter().map(|(distance, share)| json!({"distance": distance, "share": share}));
    json!({
        "count": examples.inputs,
        "examples": examples.strongest.iter().map(example).collect::<Value>(),
        "looks_from": tokens(examples.looks_from(LISTED)),
        "looks_at": tokens(examples.looks_at(LISTED)),
        "distances": distances.collect::<Value>(),
        "mean_distance": examples.mean_distance(),
        "left_out": left_out,
    })
}

fn print(head: HeadId, examples: &HeadExamples, prompts: &Prompts, gap: &str, output: &mut Output) {
    output.say(&format!(
        "{head}, on {} of {}. The {{query}} looks at the [key].",
        counted(examples.inputs, "line"),
        prompts.file
    ));
    output.say("");
    for cell in &examples.strongest {
        let text = pieces(cell, gap, AROUND).into_iter().map(|(text, piece)| match piece {
            Piece::Plain => text,
            Piece::Query => format!("{{{text}}}"),
            Piece::Key => format!("[{text}]"),
            Piece::Both => format!("{{[{text}]}}"),
        });
        output.say(&format!(
            "{:.2}  line {:<5} {}",
            cell.weight,
            prompts.rows[cell.input].line,
            text.collect::<String>()
        ));
    }
    let tokens = |shares: Vec<(&String, f64)>| {
        shares.into_iter().map(|(token, share)| format!("{} {}", token_label(token), percent(share))).join("  ")
    };
    output.say("");
    output.say(&format!("looks from  {}", tokens(examples.looks_from(LISTED))));
    output.say(&format!("looks at    {}", tokens(examples.looks_at(LISTED))));
    if let Some(mean) = examples.mean_distance() {
        let each = examples
            .distances(5)
            .into_iter()
            .map(|(distance, share)| format!("{distance}: {}", percent(share)))
            .join("  ");
        output.say(&format!("tokens back {each}  (mean distance {mean:.1})"));
    }
}
