//! Format 2 stored each data file's bytes, and how it was cut up, but not its rows. Frozen.
//!
//! The file was read without error when the run was saved, so nothing here checks it.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::limits::DATA_BYTES;
use crate::scenario::{Files, ReadingKeys, Rows, Separator};

const MOST_COLUMNS: usize = 4096;

/// A line's number, and its cells.
pub type Row = (usize, Vec<String>);
type Stream<'a> = Box<dyn Iterator<Item = Row> + 'a>;
type Object<'a> = IndexMap<String, &'a RawValue>;

#[derive(Deserialize)]
pub struct Readings(Vec<(Keys, Reading)>);

#[derive(Deserialize, PartialEq)]
struct Keys {
    file: String,
    is_text: bool,
    columns: Option<Vec<Vec<String>>>,
    separator: Separator,
    header: Option<bool>,
    quotes: Option<bool>,
}

#[derive(Clone, Deserialize)]
pub struct Reading {
    pub format: Format,
    pub first_row: usize,
    pub names: Vec<String>,
    pub columns: [Vec<usize>; 2],
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Lines,
    Separated { separator: Separator, quoting: bool, skipped_lines: usize },
    Json(String),
}

impl Readings {
    pub fn of(&self, keys: &ReadingKeys) -> Option<Reading> {
        let ReadingKeys { file, is_text, columns, separator, header, quotes, .. } = keys.clone();
        let keys = Keys { file, is_text, columns, separator, header, quotes };
        self.0.iter().find(|(known, _)| *known == keys).map(|(_, reading)| reading.clone())
    }
}

pub fn upgrade(manifest: &mut Map<String, Value>) -> serde_json::Result<Readings> {
    manifest.extend([("data".into(), json!([])), ("fingerprints".into(), json!({})), ("recordings".into(), json!([]))]);
    manifest.entry("models").or_insert(json!({}));
    serde_json::from_value(manifest.remove("readings").unwrap_or(json!([])))
}

pub fn rows(keys: &ReadingKeys, files: &mut Files, reading: impl Fn(&str) -> Option<Reading>) -> Result<Rows> {
    let unknown = || Error::new("it was never read");
    let text = text_of(&files.read(&keys.file, DATA_BYTES)?).ok_or_else(unknown)?;
    if let Some(targets) = &keys.targets {
        let targets = text_of(&files.read(targets, DATA_BYTES)?).ok_or_else(unknown)?;
        let mut rows = Rows::table(keys.name(), Default::default());
        for (line, (source, target)) in (1..).zip(text.lines().zip(targets.lines())) {
            rows.push(line, [source, target])?;
        }
        return Ok(rows);
    }
    let Reading { format, first_row, names, columns } = reading(&text).ok_or_else(unknown)?;
    let all = match &format {
        Format::Lines => return Ok(Rows::plain(keys.name(), text)),
        Format::Separated { separator, quoting, skipped_lines } => {
            separated(&text, separator, *quoting, *skipped_lines)
        }
        Format::Json(shape) => json_rows(&text, shape),
    };
    let named = |columns: &Vec<usize>| columns.iter().filter_map(|&column| names.get(column).cloned()).collect();
    let mut rows = Rows::table(keys.name(), columns.each_ref().map(named));
    for (line, cells) in all.skip(first_row) {
        let is_its_name = |&column: &usize| cell(&names, column) == cell(&cells, column).trim_start_matches('\u{FEFF}');
        if matches!(format, Format::Separated { .. }) && first_row > 0 && columns.iter().flatten().all(is_its_name) {
            continue;
        }
        let [source, target] = columns.each_ref().map(|columns| {
            let parts = columns.iter().take(64).map(|&column| cell(&cells, column));
            parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        });
        rows.push(line, [&source, &target])?;
    }
    Ok(rows)
}

pub fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", |cell| cell.trim())
}

pub fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Every CR ended a line.
fn text_of(bytes: &[u8]) -> Option<String> {
    let mut unpacked = Vec::new();
    let is_gzip = flate2::read::MultiGzDecoder::new(bytes).take(DATA_BYTES as u64).read_to_end(&mut unpacked).is_ok();
    let bytes = if is_gzip { &unpacked } else { bytes };
    if bytes.starts_with(b"PK\x03\x04") {
        return crate::panics::contain(|| first_sheet(bytes)).ok()?;
    }
    Some(encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Hidden or not, as quoted cells between tabs.
fn first_sheet(bytes: &[u8]) -> Option<String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut room = DATA_BYTES as u64;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).ok()?.take(room + 1);
        room = room.checked_sub(std::io::copy(&mut entry, &mut std::io::sink()).ok()?)?;
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).ok()?;
    let first = workbook.sheet_names().into_iter().next()?;
    let mut cells = workbook.worksheet_cells_reader(&first).ok()?;
    let (mut text, mut last_row, mut last_column) = (String::new(), 0, 0);
    while let Some(cell) = cells.next_cell().ok().filter(|_| text.len() <= DATA_BYTES)? {
        let [row, column] = <[u32; 2]>::from(cell.get_position()).map(|place| place as usize);
        let value = stored_value(cell.get_value().clone().into());
        if value.trim().is_empty() || column >= MOST_COLUMNS || row >= 1 << 20 {
            continue;
        }
        if row > last_row {
            text += &"\n".repeat(row - last_row);
            (last_row, last_column) = (row, 0);
        }
        text += &"\t".repeat(column.saturating_sub(last_column));
        last_column = column;
        text += &format!("\"{}\"", value.replace('"', "\"\"").replace(['\n', '\r'], " "));
    }
    Some(text)
}

fn stored_value(cell: Data) -> String {
    match cell {
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(moment) if moment.is_datetime() && (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let time = format!("{hour:02}:{minute:02}:{second:02}");
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}

pub fn after_lines(text: &str, lines: usize) -> &str {
    &text[text.split_inclusive('\n').take(lines).map(str::len).sum()..]
}

pub fn separated<'a>(text: &'a str, separator: &'a Separator, quoting: bool, skipped: usize) -> Stream<'a> {
    let body = after_lines(text, skipped);
    let rows: Stream = if let Some(byte) = separator.byte() {
        let tight = tight_quotes(body, byte.into()).filter(|_| quoting).unwrap_or_else(|| body.into());
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(byte).quoting(quoting).has_headers(false).flexible(true);
        let mut reader = builder.from_reader(Cursor::new(tight));
        let mut record = csv::StringRecord::new();
        Box::new(std::iter::from_fn(move || {
            reader.read_record(&mut record).ok()?.then_some(())?;
            let at = record.position()?;
            let blank = reader.get_ref().get_ref().bytes().skip(at.byte() as usize).take_while(|byte| *byte == b'\n');
            Some((
                skipped + at.line() as usize + blank.count(),
                record.iter().take(MOST_COLUMNS).map(String::from).collect(),
            ))
        }))
    } else {
        let cut = move |text: &str| match separator {
            Separator::Text(between) => text.split(between.as_str()).take(MOST_COLUMNS).map(String::from).collect(),
            _ => text.trim().splitn(2, char::is_whitespace).map(String::from).collect(),
        };
        Box::new((skipped.saturating_add(1)..).zip(body.split('\n').map(cut)))
    };
    Box::new(rows.filter(|(_, cells)| filled(cells) > 0))
}

/// Without the spaces before each quoted field. None if one is not well formed.
pub fn tight_quotes(text: &str, separator: char) -> Option<String> {
    let is_padding = |letter: char| letter == ' ' && separator != ' ';
    let (mut at, mut copied, mut tight) = (0, 0, String::new());
    while let Some(next) = text[at..].find('"') {
        let open = at + next;
        let field_start = text[..open].trim_end_matches(is_padding).len();
        at = open + 1;
        if field_start > 0 && !text[..field_start].ends_with([separator, '\n']) {
            continue;
        }
        at += text[at..].find('"')? + 1;
        while text[at..].starts_with('"') {
            at += text[at + 1..].find('"')? + 2;
        }
        if text[at..].trim_start_matches(is_padding).starts_with(|after| after != separator && after != '\n') {
            return None;
        }
        tight.push_str(&text[copied..field_start]);
        copied = open;
    }
    Some(tight + &text[copied..])
}

pub fn is_directive(line: &str) -> bool {
    let key = line.strip_prefix('#').and_then(|rest| rest.split_once(':')).map_or("", |(key, _)| key);
    let is_word = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || " _-".contains(letter));
    is_word || (line.starts_with("sep=") && line.len() <= 5)
}

fn object(text: &str) -> Object<'_> {
    serde_json::from_str(text).unwrap_or_default()
}

fn array(text: &str) -> Vec<&RawValue> {
    serde_json::from_str(text).unwrap_or_default()
}

fn json_cell(value: Option<&&RawValue>) -> String {
    let text = value.map_or("null", |value| value.get());
    serde_json::from_str::<Option<String>>(text).map_or_else(|_| text.into(), Option::unwrap_or_default)
}

/// The items of one long array, or else the lines.
pub fn records(text: &str) -> Vec<&str> {
    let items = array(text);
    if items.first().is_some_and(|first| first.get().starts_with(['[', '{'])) {
        return items.into_iter().map(RawValue::get).collect();
    }
    let lines = text.split('\n').map(|line| line.trim_start_matches('\u{FEFF}').trim()).filter(|line| !line.is_empty());
    let is_remark = |line: &&str| ["#", "//", "```"].iter().any(|start| line.starts_with(start));
    let kept = lines.skip_while(|line| is_directive(line)).filter(|line| !is_remark(line));
    kept.map(|line| line.strip_suffix(',').unwrap_or(line)).collect()
}

pub fn fields(record: &str) -> Object<'_> {
    let whole = object(record);
    whole
        .get("translation")
        .filter(|inner| inner.get().starts_with('{'))
        .map_or(whole.clone(), |inner| object(inner.get()))
}

/// Rows are numbered by their places.
pub fn json_rows<'a>(text: &'a str, shape: &str) -> Stream<'a> {
    let under = |names: &Object, cells: &Object| names.keys().map(|name| json_cell(cells.get(name))).collect();
    let whole = object(text);
    let rows: Vec<Vec<String>> = match shape {
        "list" => array(text).iter().map(|item| vec![json_cell(Some(item))]).collect(),
        "dictionary" => {
            let pairs = |(source, value): (&String, &&RawValue)| {
                let targets = if value.get().starts_with('[') { array(value.get()) } else { vec![*value] };
                targets.iter().map(|target| vec![source.clone(), json_cell(Some(target))]).collect::<Vec<_>>()
            };
            whole.iter().flat_map(pairs).collect()
        }
        "by_row" => {
            let names = whole.values().next().map(|first| object(first.get())).unwrap_or_default();
            whole.values().map(|record| under(&names, &object(record.get()))).collect()
        }
        "by_column" => {
            let named = |column: &&'a RawValue| -> Object {
                let listed = array(column.get()).into_iter().enumerate().map(|(index, cell)| (index.to_string(), cell));
                listed.chain(object(column.get())).collect()
            };
            let columns: Vec<Object> = whole.values().take(MOST_COLUMNS).map(named).collect();
            let row = |name: &String| columns.iter().map(|column| json_cell(column.get(name))).collect();
            columns.first().into_iter().flat_map(Object::keys).map(row).collect()
        }
        "chats" => chats(&records(text)),
        _ => {
            let records = records(text);
            let names = records.first().map(|first| fields(first)).unwrap_or_default();
            let row = |record: &&str| match fields(record) {
                own if !own.is_empty() && !names.is_empty() => under(&names, &own),
                own => own.values().chain(&array(record)).map(|value| json_cell(Some(value))).collect(),
            };
            records.iter().map(row).collect()
        }
    };
    Box::new((1..).zip(rows))
}

/// A row of user, assistant and system for each reply.
fn chats(records: &[&str]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut last_said = vec![String::new(); 3];
    for record in records {
        let chat: Value = serde_json::from_str(record).unwrap_or_default();
        let listed = [&chat, &chat["messages"], &chat["conversation"], &chat["conversations"]];
        let turns = listed.into_iter().find_map(Value::as_array);
        let before = rows.len();
        if turns.is_some() {
            last_said.fill(String::new());
        }
        for turn in turns.map_or(std::slice::from_ref(&chat), Vec::as_slice) {
            let either = |key: &str, other: &str| turn.get(key).unwrap_or(&turn[other]);
            let speaker = match either("role", "from").as_str().unwrap_or_default().to_lowercase().as_str() {
                "user" | "human" => 0,
                "assistant" | "gpt" | "model" => 1,
                "system" | "developer" => 2,
                _ => continue,
            };
            let said = either("content", "value");
            let parts = said.as_array().into_iter().flatten().map(|part| part["text"].as_str().unwrap_or_default());
            last_said[speaker] = parts.chain(said.as_str()).collect::<Vec<_>>().join(" ");
            if speaker == 1 && !last_said[1].is_empty() {
                rows.push(last_said.clone());
                last_said[0].clear();
            }
        }
        if turns.is_some() && rows.len() == before {
            rows.push(last_said.clone());
        }
    }
    rows
}
