//! One forward pass as tables for people.

use std::iter::once;

use nalgebra::DMatrix;

use crate::cli::output::Output;
use crate::inspect::{Difference, HeadChange, HeadTrace, Trace};
use crate::nn::Side;
use crate::run::Setup;
use crate::text::{Width, brief};
use crate::ui::token_label;

pub fn print(trace: &Trace, setup: &Setup, step: usize, top: Option<usize>, output: &mut Output) {
    if setup.has_timeline() {
        output.say(&format!("step    {}", trace.recorded_at.unwrap_or(step)));
    }
    if setup.can.take_input {
        print_answer(trace, setup, output);
    }
    if let Some(count) = top.filter(|_| !trace.output.is_empty()) {
        print_likeliest(trace, setup, count, output);
    }
    for head in &trace.heads {
        print_head(head, setup.can.edit_numbers, output);
    }
    if trace.gradients.is_some() {
        output.say("");
        let tensors = setup.model.tensors.list.iter().zip(&trace.gradient_norms);
        let mut rows = vec![vec!["tensor".into(), "gradient norm".into()]];
        rows.extend(tensors.map(|(tensor, norm)| vec![tensor.name.clone(), brief(*norm)]));
        print_table(rows, output);
    }
}

/// The heads that moved most, and the grid of the first.
pub fn print_difference(trace: &Trace, difference: &Difference, output: &mut Output) {
    let ranked = difference.ranked();
    let row = |change: &&HeadChange| vec![change.id.short_name(), format!("{:.3}", change.distance)];
    print_table(
        once(vec!["head".into(), "share of its weight that moved".into()])
            .chain(ranked.iter().take(20).map(row))
            .collect(),
        output,
    );
    if let Some(head) = trace.head(ranked[0].id) {
        output.say("");
        output.say(&format!("{}. Rows: {}. Columns: looking at.", head.full_name(), head.row_verb()));
        print_table(grid("change", head, &ranked[0].weights, 2), output);
    }
}

fn print_likeliest(trace: &Trace, setup: &Setup, count: usize, output: &mut Output) {
    let cell =
        |(id, chance): (usize, f32)| format!(" {} {chance:.3}", token_label(setup.tokenizer.token(Side::Target, id)));
    let row = |row: usize| {
        once(format!("likeliest at {row}")).chain(trace.likeliest(row, count).into_iter().map(cell)).collect()
    };
    output.say("");
    print_table((0..trace.output.len()).map(row).collect(), output);
}

fn print_answer(trace: &Trace, setup: &Setup, output: &mut Output) {
    let source: Vec<String> = trace.source.iter().map(|token| token_label(token)).collect();
    let chance = |(row, &id): (usize, &usize)| {
        format!("{} {:.2}", token_label(&trace.output[row]), trace.probabilities[(row, id)])
    };
    let chances: Vec<String> = trace.output_ids.iter().enumerate().map(chance).collect();
    let own = if setup.tokenizer.labels().is_some() { "label" } else { "wrote" };
    let verb = if trace.teacher_forced { "given" } else { own };
    let cut = if trace.cut && setup.tokenizer.closes_targets() { " (cut: it never wrote <eos>)" } else { "" };
    output.say(&format!("input   {}", source.join(" ")));
    output.say(&format!("{verb}   {}{cut}", trace.text));
    output.say(&format!("p       {}", chances.join("  ")));
    if let Some(loss) = trace.loss() {
        output.say(&format!("loss    {}", brief(loss.into())));
    }
}

/// With `in_full`, everything before and after the weights too.
fn print_head(head: &HeadTrace, in_full: bool, output: &mut Output) {
    let mut tables = vec![grid("weights", head, &head.weights, 2)];
    if in_full {
        let before = [
            vectors("queries", &head.query_tokens, &head.queries),
            vectors("keys", &head.key_tokens, &head.keys),
            vectors("values", &head.key_tokens, &head.values),
            grid("scores", head, &head.scores, 2),
        ];
        tables.splice(..0, before);
        tables.push(vectors("context", &head.query_tokens, &head.context));
    }
    tables.extend(head.score_gradients.as_ref().map(|gradients| grid("d loss / d score", head, gradients, 4)));
    output.say("");
    output.say(&format!("{}: {}. Rows: {}. Columns: looking at.", head.full_name(), head.formula(), head.row_verb()));
    for table in tables {
        print_table(table, output);
    }
}

type TextTable = Vec<Vec<String>>;

fn vectors(title: &str, tokens: &[String], matrix: &DMatrix<f32>) -> TextTable {
    let dimensions: Vec<String> = (0..matrix.ncols()).map(|dim| dim.to_string()).collect();
    labelled(title, tokens, &dimensions, |row, dim| format!("{:.2}", matrix[(row, dim)]))
}

fn grid(title: &str, head: &HeadTrace, matrix: &DMatrix<f32>, decimals: usize) -> TextTable {
    labelled(title, &head.query_tokens, &head.key_tokens, |query, key| {
        if head.is_masked(query, key) { "·".into() } else { format!("{:.decimals$}", matrix[(query, key)]) }
    })
}

fn labelled(title: &str, rows: &[String], columns: &[String], cell: impl Fn(usize, usize) -> String) -> TextTable {
    let mut table = vec![once(title.into()).chain(columns.iter().map(|token| token_label(token))).collect()];
    for (row, token) in rows.iter().enumerate() {
        table.push(once(token_label(token)).chain((0..columns.len()).map(|column| cell(row, column))).collect());
    }
    table
}

/// The first column to the left, the others to the right.
pub fn print_table(rows: TextTable, output: &mut Output) {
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
