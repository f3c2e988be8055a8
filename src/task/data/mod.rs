//! Reading people's files as they come. Nothing is dropped or guessed in silence.
//!
//! A file is unpacked, `guess` settles a `Reading`, and `follow` reads the rows by it.

mod bare;
mod columns;
mod content;
mod dialect;
mod directives;
mod follow;
mod guess;
mod header;
mod html;
mod json;
mod prose;
mod reading;
mod separated;
mod table;
mod unpack;
mod workbook;

use std::sync::Arc;

pub use bare::{BareLayout, bare_layout};
pub use table::LeftOut;
pub use unpack::gunzipped;

use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{ColumnNames, DataFile, Files, PairsSpec, ReadingKeys, Rows};
use crate::text::counted;
use table::Table;

/// What a task trains on: the rows of its `file`, or else its `examples`.
pub fn own_rows(spec: &PairsSpec, is_text: bool, files: &mut Files) -> Result<Arc<Rows>> {
    if let Some(file) = &spec.file {
        return files.rows(spec.reading_keys(file, is_text, &ColumnNames::default()), read);
    }
    let mut rows = Rows::table("examples".into(), ColumnNames::default());
    for (index, example) in spec.examples.iter().flatten().enumerate() {
        let sides = example.listed();
        rows.push(index, if is_text { ["", &sides[0]] } else { [&sides[0], &sides[1]] })?;
    }
    Ok(Arc::new(rows))
}

/// Another file, read by the same keys. Its columns may stand in another order than those that were trained on.
pub fn held_out_rows(
    spec: &PairsSpec,
    file: &DataFile,
    is_text: bool,
    trained_on: &ColumnNames,
    files: &mut Files,
) -> Result<Arc<Rows>> {
    files.rows(spec.reading_keys(file, is_text, trained_on), read)
}

fn read(keys: &ReadingKeys, files: &mut Files) -> Result<Rows> {
    if let Some(targets) = &keys.targets {
        if keys.is_text {
            return Err(Error::new("`text` reads one file, not a source and a target"));
        }
        return in_step(keys.name(), [&keys.file, targets], files);
    }
    let table = Table::load(&keys.file, files)?;
    let shape = json::shape(&table, keys)?;
    if keys.is_text && keys.columns.is_none() && shape.is_none() && table.sheet.is_none() {
        return Ok(Rows::plain(keys.name(), table.text));
    }
    let mut notices = table.notices.clone();
    let reading = guess::reading(&table, shape, keys, &mut notices)?;
    follow::read(&table, &reading, keys.joiner.as_deref().unwrap_or(" "), notices)
}

/// Two files that match line by line.
fn in_step(name: String, names: [&String; 2], files: &mut Files) -> Result<Rows> {
    let [sources, targets] = names.map(|name| lines_of(name, files));
    let (sources, targets) = (sources?, targets?);
    let count = |text: &str| [text.lines().count(), text.trim_end().lines().count()];
    let [all_sources, source_lines] = count(&sources);
    let [all_targets, target_lines] = count(&targets);
    if source_lines != target_lines && all_sources != all_targets {
        let lines = counted(source_lines, "line");
        let error = Error::new(format!("{} has {lines}, but {} has {target_lines}", names[0], names[1]));
        return Err(error.help("the two files must match line by line"));
    }
    let mut rows = Rows::table(name, ColumnNames::default());
    for (line, (source, target)) in (1..).zip(sources.lines().zip(targets.lines())) {
        if !source.trim().is_empty() || !target.trim().is_empty() {
            rows.push(line, [source, target])?;
        }
    }
    Ok(rows)
}

fn lines_of(name: &str, files: &mut Files) -> Result<String> {
    crate::encoding::decode(name, &gunzipped(name, &files.read(name, limits::DATA_BYTES)?)?)
}
