//! Format 1 stored no reading, so its files get the guesses that they were trained on. This gives format 2's. Frozen.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::format_2::{self, Format, Reading, Row, cell, filled};
use crate::run::Run;
use crate::scenario::{ReadingKeys, Separator};
use crate::text::tidy;

const SAMPLE: usize = 200;
const TOP: usize = 10;

/// It kept answers by their question alone, and always the optimizer's moments.
pub fn upgrade(manifest: &mut Map<String, Value>) {
    let answers = manifest.get_mut("journal").and_then(|journal| journal.get_mut("answers"));
    if let Some(answers) = answers.filter(|answers| answers.is_object()) {
        let by_question = answers.as_object().into_iter().flatten();
        *answers = by_question.map(|(question, given)| json!({"question": question, "given": given})).collect();
    }
    let branches = manifest.get_mut("branches").and_then(Value::as_array_mut).into_iter().flatten();
    for branch in branches.filter_map(Value::as_object_mut) {
        branch.insert("weights_only".into(), false.into());
    }
}

/// It gave text a score for whole answers and a BLEU, which meant nothing.
pub fn forget_answers_to_text(run: &mut Run) {
    let of_text = run.branches.iter_mut().filter(|branch| branch.first().tokenizer.is_text());
    for evaluation in of_text.flat_map(|branch| &mut branch.record.evaluations).map(Arc::make_mut) {
        for group in evaluation.groups.iter_mut().chain([&mut evaluation.total]) {
            (group.sources, group.exact, group.bleu) = Default::default();
        }
    }
}

pub fn guess(text: &str, keys: &ReadingKeys) -> Option<Reading> {
    let first = format_2::records(text).first().copied().unwrap_or_default();
    let opens_with_a_key = || first[1..].trim_start().starts_with(['"', '\'']) && !first.contains('\t');
    if first.starts_with(['[', '{']) && (serde_json::from_str::<Value>(first).is_ok() || opens_with_a_key()) {
        return of_json(text, first, keys);
    }
    if keys.is_text && keys.columns.is_none() {
        return Some(Reading { format: Format::Lines, first_row: 0, names: Vec::new(), columns: [vec![], vec![0]] });
    }
    let (format, rows) = dialect(text, keys);
    let header = find_header(keys, &rows[..rows.len().min(TOP)]);
    let first_row = header.map_or(0, |header| header + 1);
    let names = header.map(|header| rows[header].1.clone()).unwrap_or_default();
    let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let mut used =
        (0..width).filter(|&column| rows[first_row..].iter().any(|(_, cells)| !cell(cells, column).is_empty()));
    let columns = match keys.columns {
        Some(_) => resolve(keys, &names)?,
        None => {
            usual_header(&names).or_else(|| Some([used.next()?, used.next()?])).unwrap_or([0, 1]).map(|one| vec![one])
        }
    };
    Some(Reading { format, first_row, names, columns })
}

fn of_json(text: &str, first: &str, keys: &ReadingKeys) -> Option<Reading> {
    let (_, cells) = format_2::json_rows(text, "records").next()?;
    let own: Vec<String> = format_2::fields(first).into_keys().collect();
    let has_header = own.is_empty() && keys.header.unwrap_or(are_named(keys) || usual_header(&cells).is_some());
    let names = if has_header { cells } else { own };
    let columns = match keys.columns {
        Some(_) => resolve(keys, &names)?,
        None if keys.is_text => [vec![], vec![names.iter().position(|name| name == "text").unwrap_or(0)]],
        None => usual_header(&names).unwrap_or([0, 1]).map(|column| vec![column]),
    };
    Some(Reading { format: Format::Json("records".into()), first_row: has_header.into(), names, columns })
}

/// With the first rows as it cuts them.
fn dialect(text: &str, keys: &ReadingKeys) -> (Format, Vec<Row>) {
    let is_skipped = |line: &&str| line.trim().is_empty() || format_2::is_directive(line.trim());
    let skipped_lines = text.split_terminator('\n').take_while(is_skipped).count();
    let sampled = |separator: Separator| {
        let byte = separator.byte().filter(|_| keys.quotes != Some(false));
        let body = format_2::after_lines(text, skipped_lines);
        let is_sound = byte.is_none_or(|byte| format_2::tight_quotes(body, byte.into()).is_some());
        let quoting = byte.is_some_and(|byte| is_sound || keys.quotes == Some(true) || b",;".contains(&byte));
        let rows: Vec<Row> = format_2::separated(text, &separator, quoting, skipped_lines).take(SAMPLE).collect();
        let widths = || rows.iter().map(|(_, cells)| cells.len()).filter(|width| *width > 1);
        let even_rows = widths().map(|width| widths().filter(|other| *other == width).count()).max();
        let has_header = rows.iter().take(TOP).any(|(_, cells)| usual_header(cells).is_some());
        let fit = (has_header, 2 * widths().count() >= rows.len(), even_rows, is_sound);
        (fit, (Format::Separated { separator, quoting, skipped_lines }, rows))
    };
    if keys.separator != Separator::Auto {
        return sampled(keys.separator.clone()).1;
    }
    let [(_, tabs), (by_commas, commas), (by_semicolons, semicolons)] =
        ["\t", ",", ";"].map(Separator::of).map(sampled);
    let tabbed = tabs.1.iter().filter(|(_, cells)| filled(cells) > 1).count();
    if 2 * tabbed >= tabs.1.len() || (tabbed > 0 && !by_commas.1 && !by_semicolons.1) {
        tabs
    } else if by_semicolons > by_commas {
        semicolons
    } else {
        commas
    }
}

fn find_header(keys: &ReadingKeys, top: &[Row]) -> Option<usize> {
    let first_full = top.iter().position(|(_, cells)| filled(cells) >= if keys.is_text { 1 } else { 2 });
    if are_named(keys) {
        return top.iter().position(|(_, cells)| resolve(keys, cells).is_some()).or(first_full);
    }
    let is_set_apart = |&index: &usize| {
        let gap = index > 0 && top[index].0 > top[index - 1].0 + 1;
        Some(index) == first_full || gap || top[..index].iter().all(|(_, cells)| filled(cells) < filled(&top[index].1))
    };
    let usual = top.iter().position(|(_, cells)| usual_header(cells).is_some()).filter(is_set_apart);
    keys.header.map_or(usual, |has_one| usual.or(first_full).filter(|_| has_one))
}

fn are_named(keys: &ReadingKeys) -> bool {
    keys.columns.iter().flatten().flatten().any(|column| column.trim().parse::<usize>().is_err())
}

fn folded(cell: &str) -> String {
    tidy(&cell[..cell.floor_char_boundary(256)]).to_lowercase()
}

fn resolve(keys: &ReadingKeys, header: &[String]) -> Option<[Vec<usize>; 2]> {
    let position = |wanted: &String| {
        let exactly = || header.iter().position(|name| tidy(name) == tidy(wanted));
        let in_any_case = || header.iter().position(|name| folded(name) == folded(wanted));
        wanted.trim().parse().ok().or_else(exactly).or_else(in_any_case)
    };
    let mut sides = keys.columns.iter().flatten().rev().map(|side| side.iter().map(position).collect::<Option<_>>());
    let target = sides.next()??;
    Some([sides.next().unwrap_or(Some(Vec::new()))?, target])
}

fn usual_header(row: &[String]) -> Option<[usize; 2]> {
    let names: Vec<String> = row.iter().take(64).map(|cell| folded(cell)).collect();
    let find = |wanted: &str| names.iter().position(|name| wanted.split(' ').any(|word| word == name));
    let others = "fr de es ko ja zh ru pt nl fra deu spa kor jpn";
    let usual = [["input", "output"], ["question", "answer"], ["q", "a"], ["src", "tgt"], ["en eng", others]];
    let in_file_order = || usual.into_iter().find_map(|[a, b]| find(a).zip(find(b))).map(|(a, b)| (a.min(b), a.max(b)));
    if let Some(found) = find("source").zip(find("target")).or_else(in_file_order) {
        return Some(found.into());
    }
    let language = |name: &str| {
        let is_named = |language: &isolang::Language| {
            let known = [Some(language.to_name()), language.to_autonym()].into_iter().flatten();
            let mut known = known.flat_map(|known| known.split([',', '(', ')']));
            !name.is_empty() && known.any(|known| known.trim().to_lowercase().trim_start_matches("modern ") == name)
        };
        isolang::languages().filter(|language| language.to_639_1().is_some()).find(is_named)
    };
    let mut languages = names.iter().enumerate().filter_map(|(column, name)| Some((column, language(name)?)));
    let (first, one) = languages.next()?;
    languages.find(|(_, other)| *other != one).map(|(second, _)| [first, second])
}
