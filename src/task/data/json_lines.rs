//! JSON Lines: an array or an object on each line. One long array of them reads the same.

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{LeftOut, Sink, Table, columns};
use crate::error::Result;
use crate::nn::Side;
use crate::scenario::PairsSpec;

/// Trimmed and numbered, without the blank ones and leading directives.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.split('\n').map(|line| line.trim_start_matches('\u{FEFF}').trim());
    let filled = (1..).zip(trimmed).filter(|(_, line)| !line.is_empty());
    filled.skip_while(|(_, line)| super::dialect::is_directive(line))
}

/// A comment, or the fence of a code block. No JSON starts like one.
fn is_remark(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|start| line.starts_with(start))
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// What follows the opening bracket, if the whole text is one array of arrays or objects.
fn inside_array(text: &str) -> Option<&str> {
    text.trim_start().strip_prefix('[').filter(|rest| rest.trim_start().starts_with(['[', '{']) && is_json(text))
}

/// Each array or object with its line: the items of one long array, or else the lines.
fn records(text: &str) -> Box<dyn Iterator<Item = (usize, &str)> + '_> {
    let Some(mut rest) = inside_array(text) else {
        return Box::new(lines(text).map(|(number, line)| (number, line.strip_suffix(',').unwrap_or(line))));
    };
    let mut line = 1;
    let mut counted = 0;
    Box::new(std::iter::from_fn(move || {
        rest = rest.trim_start().trim_start_matches(',').trim_start();
        let item = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?.ok()?.get();
        let start = text.len() - rest.len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        rest = &rest[item.len()..];
        Some((line, item))
    }))
}

pub fn recognises(table: &Table) -> Result<bool> {
    let first = records(table.text).find(|(_, record)| !is_remark(record));
    let Some((number, first)) = first.filter(|(_, record)| record.starts_with(['[', '{'])) else {
        return Ok(false);
    };
    if !is_json(first) && is_json(table.text) {
        let error = table.error(number, format!("{} is one JSON document, and not a list of pairs", table.name));
        return Err(error.help("write one array or object a line, such as [\"cat\", \"chat\"]"));
    }
    if first == "["
        && let Err(cause) = serde_json::from_str::<IgnoredAny>(table.text)
    {
        return Err(table.error(cause.line().max(number), format!("{} is not valid JSON: {cause}", table.name)));
    }
    Ok(is_json(first) || (first[1..].trim_start().starts_with(['"', '\'']) && !first.contains('\t')))
}

/// A line's values, with their keys if it is an object.
fn fields(line: &str) -> serde_json::Result<(Vec<String>, Vec<&RawValue>)> {
    if !line.starts_with('{') {
        return Ok((Vec::new(), serde_json::from_str(line)?));
    }
    let object: IndexMap<String, &RawValue> = serde_json::from_str(line)?;
    match object.get("translation").filter(|inner| inner.get().starts_with('{')) {
        Some(inner) => {
            serde_json::from_str::<IndexMap<String, &RawValue>>(inner.get()).map(|inner| inner.into_iter().unzip())
        }
        None => Ok(object.into_iter().unzip()),
    }
}

/// Numbers stay as typed. None for a list or an object.
fn as_text(value: &RawValue) -> Option<String> {
    match value.get() {
        "null" => Some(String::new()),
        text if text.starts_with('"') => serde_json::from_str(text).ok(),
        text => (!text.starts_with(['[', '{'])).then(|| text.into()),
    }
}

pub fn read(table: &Table, spec: &PairsSpec, is_text: bool, notices: &mut Vec<String>, sink: Sink) -> Result<()> {
    // Objects are read by the first one's key names, since their order may change from line to line.
    let mut chosen: Option<([usize; 2], Vec<String>)> = None;
    let name = table.name;
    let mut first_cells = Vec::new();
    let mut remarks = LeftOut::default();
    for (number, line) in records(table.text) {
        if is_remark(line) {
            remarks.add(number);
            continue;
        }
        table.check_width(number, line)?;
        let invalid =
            |cause| table.error(number, format!("this line of {name} is not a JSON array or object: {cause}"));
        let (keys, values) = fields(line).map_err(invalid)?;
        let (positions, names) = match &chosen {
            Some(chosen) => chosen,
            None => {
                let header = if keys.is_empty() { as_header(spec, &values) } else { None };
                let positions = choose(table, spec, is_text, header.as_ref().unwrap_or(&keys), notices)?;
                let chosen = chosen.insert((positions, keys.clone()));
                if header.is_some() {
                    notices.push(format!("line {number} is taken as a header; set `header: false` if it is data"));
                    continue;
                }
                chosen
            }
        };
        let cell = |position: usize| {
            let by_key = names.get(position).filter(|_| !keys.is_empty());
            let index = by_key.map_or(Some(position), |wanted| keys.iter().position(|key| key == wanted));
            let Some(value) = index.and_then(|index| values.get(index)) else { return Ok(String::new()) };
            let not_text = || table.error(number, format!("in {name}, a source or a target must be text"));
            as_text(value).ok_or_else(|| not_text().help("write one pair a line"))
        };
        let source = if is_text { String::new() } else { cell(positions[Side::Source])? };
        let target = cell(positions[Side::Target])?;
        let has_other_keys = !values.is_empty() && !names.is_empty() && keys != *names;
        if has_other_keys && source.trim().is_empty() && target.trim().is_empty() {
            let wanted = names.get(positions[Side::Target]).map_or("", String::as_str);
            return Err(table.error(number, format!("this line of {name} has no `{wanted}`, as the first line has")));
        }
        sink(number, [&source, &target])?;
        if first_cells.len() < 100 {
            first_cells.push(source);
        }
    }
    notices.extend(remarks.describe("with a comment or a code fence", "line"));
    if spec.columns.is_none() && columns::counts_up(first_cells.iter().map(String::as_str)) {
        notices.push(columns::row_numbers_notice("0"));
    }
    Ok(())
}

/// The names in the first array, if it is a header.
fn as_header(spec: &PairsSpec, values: &[&RawValue]) -> Option<Vec<String>> {
    let cells: Vec<String> = values.iter().map(|value| as_text(value).unwrap_or_default()).collect();
    let guessed = || spec.columns.as_deref().is_some_and(columns::has_names) || columns::usual_header(&cells).is_some();
    spec.header.value().unwrap_or_else(guessed).then_some(cells)
}

fn choose(
    table: &Table,
    spec: &PairsSpec,
    is_text: bool,
    header: &[String],
    notices: &mut Vec<String>,
) -> Result<[usize; 2]> {
    if let Some(wanted) = &spec.columns {
        return columns::resolve(table.name, wanted, header);
    }
    let positions = if is_text {
        [header.iter().position(|key| key == "text").unwrap_or(0); 2]
    } else {
        columns::usual_header(header).unwrap_or([0, 1])
    };
    if let [Some(source), Some(target)] = positions.map(|position| header.get(position))
        && header.len() > 2 - usize::from(is_text)
    {
        let read = if is_text { format!("`{target}`") } else { format!("`{source}` → `{target}`") };
        notices.push(format!("reading {read}; `columns` chooses other keys"));
    }
    Ok(positions)
}
