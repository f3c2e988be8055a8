//! `inspect`: one forward pass, or the worst mistakes.

use nalgebra::DMatrix;
use serde_json::{Map, Value, json};
use unicode_width::UnicodeWidthStr;

use super::Output;
use super::arguments::{Common, Inspect, status_of};
use super::output::{notice, short};
use crate::error::{Error, Result};
use crate::model::{HeadTrace, Trace};
use crate::run::{Branch, History, Setup};
use crate::scenario::Selector;
use crate::task::{SOURCE, TARGET};
use crate::text::{brief, counted};
use crate::train::matching_heads;
use crate::view::token_label;

pub fn run(own: &Inspect, common: &Common, output: &mut Output) -> Result<u8> {
    let (mut opened, index) = common.open_at(&own.what, own.moment.step, History::Least)?;
    let status = if opened.saved_path.is_some() { 0 } else { status_of(&opened.run) };
    let branch = &mut opened.run.branches[index];
    if let Some(count) = own.mistakes {
        return mistakes(branch, count, output).map(|()| status);
    }
    let trace = trace(own, branch)?;
    if output.json {
        output.emit(&as_json(&trace, branch))
    } else {
        print(&trace, branch.setup(), branch.step(), output)
    }
    Ok(status)
}

pub(super) fn trace(own: &Inspect, branch: &mut Branch) -> Result<Trace> {
    let setup = branch.setup().clone();
    let subject = setup.subject(&own.moment.input(&setup)?, branch.step())?;
    subject
        .notice
        .iter()
        .filter(|_| own.moment.input.is_some() || own.moment.target.is_some())
        .for_each(|text| notice(text));
    let first_probe_known = own.moment.input.is_none() && !subject.answers.is_empty();
    if own.gradients && !subject.target_given && !first_probe_known {
        return Err(Error::new("--gradients needs a loss, and so a target").help("add --target TEXT"));
    }
    let edits = branch.edits(&[])?;
    let mut trace =
        setup.trace(branch.weights(), &subject, &edits, subject.target_given || own.gradients, own.gradients)?;
    if own.moment.selector() != Selector::default() {
        let heads = setup.model.heads();
        let chosen = matching_heads(&heads, &own.moment.selector())?;
        trace.heads.retain(|head| chosen.iter().any(|&index| heads[index] == head.id));
    }
    Ok(trace)
}

fn rows(matrix: &DMatrix<f32>) -> Value {
    matrix.row_iter().map(|row| row.iter().copied().map(short).collect::<Value>()).collect()
}

pub(super) fn as_json(trace: &Trace, branch: &Branch) -> Value {
    let setup = branch.setup();
    let head = |head: &HeadTrace| {
        let score = |query: usize, key: usize| {
            if head.is_masked(query, key) { Value::Null } else { short(head.scores[(query, key)]) }
        };
        let scores: Value = (0..head.scores.nrows())
            .map(|query| (0..head.scores.ncols()).map(|key| score(query, key)).collect::<Value>())
            .collect();
        let mut fields = json!({
            "site": head.id.place.site, "layer": head.id.place.layer, "head": head.id.head,
            "query_tokens": head.query_tokens, "key_tokens": head.key_tokens,
            "queries": rows(&head.queries), "keys": rows(&head.keys), "values": rows(&head.values),
            "scores": scores, "weights": rows(&head.weights), "context": rows(&head.context), "answer_key": head.answer_key,
        });
        if let Some(gradients) = &head.score_gradients {
            fields["score_gradients"] = rows(gradients);
        }
        fields
    };
    let mut fields = json!({
        "step": branch.step(), "variant": branch.name, "seed": setup.seed,
        "source": trace.source, "output": trace.output, "text": trace.text, "cut": trace.cut,
        "probabilities": rows(&trace.probabilities), "attention": trace.heads.iter().map(head).collect::<Value>(),
    });
    if let Some(loss) = trace.loss() {
        fields["loss"] = short(loss);
    }
    if let Some(gradients) = &trace.gradients {
        let tensors = setup.model.tensors.list.iter();
        let named = tensors
            .map(|tensor| (tensor.name.clone(), gradients[tensor.param.range()].iter().copied().map(short).collect()));
        fields["gradients"] = named.collect::<Map<_, _>>().into();
    }
    fields
}

fn print(trace: &Trace, setup: &Setup, step: usize, output: &mut Output) {
    let spaced = |tokens: &[String]| tokens.iter().map(|token| token_label(token)).collect::<Vec<_>>().join(" ");
    if setup.task.is_some() {
        output.say(&format!("step    {step}"));
        output.say(&format!("input   {}", spaced(&trace.source)));
        output.say(&format!(
            "{}   {}{}",
            if trace.given { "given" } else { "wrote" },
            trace.text,
            if trace.cut { " (cut: it never wrote <eos>)" } else { "" }
        ));
        let chances = trace
            .output_ids
            .iter()
            .enumerate()
            .map(|(row, &id)| format!("{} {:.2}", token_label(&trace.output[row]), trace.probabilities[(row, id)]));
        output.say(&format!("p       {}", chances.collect::<Vec<_>>().join("  ")));
        if let Some(loss) = trace.loss() {
            output.say(&format!("loss    {}", brief(loss.into())));
        }
    }
    for head in &trace.heads {
        output.say("");
        output.say(&format!("{}: {}. Rows: {}. Columns: looking at.", head.id, head.formula(), head.row_verb()));
        let mut table = |title: &str, labels: &[String], matrix: &DMatrix<f32>, is_grid: bool| {
            let cell = |row: usize, column: usize| {
                if is_grid && head.is_masked(row, column) {
                    "·".into()
                } else {
                    format!("{:.1$}", matrix[(row, column)], if title == "d loss / d score" { 4 } else { 2 })
                }
            };
            let header = (0..matrix.ncols())
                .map(|column| if is_grid { token_label(&head.key_tokens[column]) } else { column.to_string() });
            let body = (0..matrix.nrows()).map(|row| {
                std::iter::once(token_label(&labels[row]))
                    .chain((0..matrix.ncols()).map(|column| cell(row, column)))
                    .collect()
            });
            print_table(
                std::iter::once(std::iter::once(title.to_string()).chain(header).collect()).chain(body).collect(),
                output,
            );
        };
        let by_hand = setup.task.is_none();
        let vectors = [
            ("queries", &head.query_tokens, &head.queries),
            ("keys", &head.key_tokens, &head.keys),
            ("values", &head.key_tokens, &head.values),
        ];
        vectors.into_iter().filter(|_| by_hand).for_each(|(title, labels, matrix)| table(title, labels, matrix, false));
        if by_hand {
            table("scores", &head.query_tokens, &head.scores, true);
        }
        table("weights", &head.query_tokens, &head.weights, true);
        if by_hand {
            table("context", &head.query_tokens, &head.context, false);
        }
        if let Some(gradients) = &head.score_gradients {
            table("d loss / d score", &head.query_tokens, gradients, true);
        }
    }
    if trace.gradients.is_some() {
        output.say("");
        let tensors = setup.model.tensors.list.iter().zip(&trace.gradient_norms);
        let norms = tensors.map(|(tensor, norm)| vec![tensor.name.clone(), brief(*norm)]);
        print_table(std::iter::once(vec!["tensor".into(), "gradient norm".into()]).chain(norms).collect(), output);
    }
}

/// The first column to the left, the others to the right.
fn print_table(rows: Vec<Vec<String>>, output: &mut Output) {
    let widths: Vec<usize> =
        (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let gap = " ".repeat(width - cell.width());
            if column == 0 { format!("{cell}{gap}") } else { format!("{gap}{cell}") }
        });
        output.say(&cells.collect::<Vec<_>>().join(" "));
    }
}

fn mistakes(branch: &mut Branch, count: usize, output: &mut Output) -> Result<()> {
    let (task, measured) = (branch.setup().task.clone(), branch.measure(&[])?);
    let (task, measured) =
        task.zip(measured).ok_or_else(|| Error::new("a worked example has no validation examples"))?;
    let (wrong, mut listed) = (measured.mistakes(), Vec::new());
    output.say(&format!(
        "step {}: {} wrong of {}",
        branch.step(),
        wrong.len(),
        counted(measured.outcomes.len(), "input")
    ));
    for outcome in wrong.iter().take(count) {
        let (held, text) = (&task.validation[outcome.index], |side, ids: &[_]| task.language.text(side, ids));
        let (input, written) = (text(SOURCE, &held.example.source), text(TARGET, &outcome.written.tokens));
        let targets: Vec<String> = held.answers.iter().map(|answer| text(TARGET, answer)).collect();
        output.say(&format!(
            "{input} → {written}{} ✗ ({})  loss {}",
            if outcome.written.cut { "…" } else { "" },
            targets[0],
            brief(outcome.loss.into())
        ));
        listed.push(json!({
            "input": input, "target": targets[0], "targets": targets,
            "text": written, "cut": outcome.written.cut, "loss": short(outcome.loss),
        }));
    }
    output
        .emit(&json!({"step": branch.step(), "wrong": wrong.len(), "of": measured.outcomes.len(), "mistakes": listed}));
    Ok(())
}
