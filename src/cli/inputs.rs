//! The file of `generate --inputs`: an input on each line, as it stands or as JSON.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::answering::Line;
use super::output::notice;
use crate::error::{Error, Result};
use crate::limits::{DATA_BYTES, MIB};
use crate::scenario::read_limited;
use crate::task::gunzipped;

pub struct Inputs {
    /// As messages call it.
    pub name: String,
    text: String,
    is_json: bool,
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

fn record(line: &str) -> Option<Record<'_>> {
    line.trim_start().starts_with('{').then(|| serde_json::from_str(line).ok())?
}

impl Inputs {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if path == Path::new("-") {
            ("standard input".into(), standard_input()?)
        } else {
            (path.display().to_string(), read_limited(path, DATA_BYTES)?)
        };
        let text = crate::encoding::decode(&name, &gunzipped(&name, &bytes)?)?;
        if text.is_empty() {
            notice(&format!("{name} is empty, so there is nothing to answer"));
        }
        let first_records: Vec<Record> =
            text.lines().filter(|line| !line.trim().is_empty()).take(10).flat_map(record).collect();
        let is_json = first_records.iter().any(|record| record.input.is_some());
        if !is_json && !first_records.is_empty() {
            if name.to_lowercase().contains(".json") {
                let error = Error::new(format!("the JSON in {name} has no field `input`"));
                return Err(error.help("write each line as {\"input\": \"…\"}"));
            }
            notice(&format!("{name} holds JSON with no field `input`, so each line is an input as it stands"));
        }
        Ok(Self { name, text, is_json })
    }

    pub fn count(&self) -> usize {
        self.text.lines().count()
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (1..).zip(self.text.lines()).map(|(number, line)| {
            let text =
                if self.is_json && !line.trim().is_empty() { input_of(line).map(Into::into) } else { Ok(line.into()) };
            Line { number, text }
        })
    }
}

/// A number stays as it was typed.
fn input_of(line: &str) -> Result<String> {
    let input =
        record(line).and_then(|record| record.input).map(RawValue::get).filter(|input| !input.starts_with(['[', '{']));
    let input = input.ok_or_else(|| Error::new("it is not a JSON object with a text as its `input`"))?;
    Ok(serde_json::from_str(input).unwrap_or_else(|_| input.into()))
}

fn standard_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(DATA_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))? > DATA_BYTES {
        return Err(Error::new(format!("the input is past the limit of {} MiB", DATA_BYTES / MIB)));
    }
    Ok(bytes)
}
