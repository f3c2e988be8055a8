//! Reading people's files as they come. Nothing is dropped or guessed in silence.
//!
//! A file is unpacked to text, `guess` settles a `Reading`, and `follow` reads the rows by it.

mod columns;
mod content;
mod dialect;
mod directives;
mod follow;
mod guess;
mod header;
mod json;
mod separated;
mod table;
mod unpack;
mod workbook;

pub use guess::{BareLayout, bare_layout};

use crate::error::{Error, Result};
use crate::scenario::{DataFile, Files, Format, PairsSpec, ShortOr, Sides};
use crate::text::counted;
use table::Table;

/// Takes a line number, and that line's source and target.
pub type Sink<'a> = &'a mut dyn FnMut(usize, [&str; 2]) -> Result<()>;

/// Counts rows that share a fate.
#[derive(Default)]
pub struct LeftOut {
    pub count: usize,
    first: usize,
}

impl LeftOut {
    pub fn add(&mut self, line: usize) {
        self.first = if self.count == 0 { line } else { self.first };
        self.count += 1;
    }

    pub fn describe(&self, why: &str, unit: &str) -> Option<String> {
        (self.count > 0)
            .then(|| format!("left out {} {why} (the first is {unit} {})", counted(self.count, "row"), self.first))
    }
}

/// Sends every row of `file`, or else of the spec's `examples`, to `sink`. Returns the name that messages use for it.
pub fn read(
    spec: &PairsSpec,
    file: Option<&DataFile>,
    is_text: bool,
    files: &mut Files,
    notices: &mut Vec<String>,
    sink: Sink,
) -> Result<String> {
    match file {
        None => {
            for (index, example) in spec.examples.iter().flatten().enumerate() {
                let sides = example.listed();
                sink(index, if is_text { ["", &sides[0]] } else { [&sides[0], &sides[1]] })?;
            }
            Ok("examples".into())
        }
        Some(ShortOr::Short(name)) => {
            let table = Table::load(name, files)?;
            let keys = spec.reading_keys(name, is_text);
            let reading = match files.readings.iter().find(|(known, _)| *known == keys) {
                Some((_, reading)) => reading.clone(),
                None => {
                    let reading = guess::reading(&table, &keys, files.guesses, notices)?;
                    files.readings.push((keys, reading.clone()));
                    reading
                }
            };
            follow::read(&table, &reading, notices, sink)?;
            Ok(name.clone())
        }
        Some(ShortOr::Full(_)) if is_text => Err(Error::new("`text` reads one file, not a source and a target")),
        Some(ShortOr::Full(Sides { source, target })) => {
            read_in_step(&Table::load(source, files)?, &Table::load(target, files)?, sink)?;
            Ok(format!("{source} and {target}"))
        }
    }
}

/// As [`read`], as one running text: a plain file as it stands, and any other with a line for each row.
pub fn read_whole(
    spec: &PairsSpec,
    file: Option<&DataFile>,
    files: &mut Files,
    notices: &mut Vec<String>,
) -> Result<(String, String)> {
    let mut text = String::new();
    let name = read(spec, file, true, files, notices, &mut |_, [_, line]| {
        text.extend([line, "\n"]);
        Ok(())
    })?;
    let keys = spec.reading_keys(&name, true);
    if files.readings.iter().any(|(known, reading)| *known == keys && reading.format == Format::Lines) {
        text = Table::load(&name, files)?.text;
    }
    Ok((name, text))
}

/// Two files that match line by line.
fn read_in_step(sources: &Table, targets: &Table, sink: Sink) -> Result<()> {
    let count = |table: &Table| [table.text.lines().count(), table.text.trim_end().lines().count()];
    let [all_sources, source_lines] = count(sources);
    let [all_targets, target_lines] = count(targets);
    if source_lines != target_lines && all_sources != all_targets {
        let lines = counted(source_lines, "line");
        let error = Error::new(format!("{} has {lines}, but {} has {target_lines}", sources.name, targets.name));
        return Err(error.help("the two files must match line by line"));
    }
    let pairs = sources.text.lines().zip(targets.text.lines());
    pairs.zip(1..).try_for_each(|((source, target), line)| sink(line, [source, target]))
}
