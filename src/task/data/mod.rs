//! Reading people's files as they come. Nothing is dropped or guessed in silence.

mod columns;
mod dialect;
mod json_lines;
mod separated;

use crate::error::{Error, Location, Result};
use crate::limits;
use crate::scenario::{DataFile, Files, PairsSpec, ShortOr, Sides};
use crate::text::{self, counted};

/// Takes a line number, and that line's source and target.
pub type Sink<'a> = &'a mut dyn FnMut(usize, [&str; 2]) -> Result<()>;

/// A decoded file.
struct Table<'a> {
    name: &'a str,
    text: &'a str,
}

impl Table<'_> {
    fn error(&self, line: usize, message: String) -> Error {
        Error::new(message).located(Some(Location::at_line(self.name, self.text, line)))
    }

    /// A field takes more memory than its text, so a row of millions is refused before it is cut up.
    fn check_width(&self, line: usize, row: &str) -> Result<()> {
        const MOST_FIELDS: usize = 1_000_000;
        if row.len() > MOST_FIELDS && row.matches(['\t', ',', ';']).nth(MOST_FIELDS).is_some() {
            let message = format!("a row of {} is past the limit of {} fields", self.name, text::grouped(MOST_FIELDS));
            return Err(self.error(line, message).help("write one pair a line"));
        }
        Ok(())
    }
}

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
                let sides: [&str; 2] = match example {
                    ShortOr::Short(line) => ["", line],
                    ShortOr::Full(line) if is_text => ["", &line[0]],
                    ShortOr::Full(sides) => [&sides[0], &sides[1]],
                };
                sink(index, sides)?;
            }
            Ok("examples".into())
        }
        Some(ShortOr::Short(name)) => {
            let text = load(name, files)?;
            let table = Table { name, text: &text };
            if json_lines::recognises(&table)? {
                json_lines::read(&table, spec, is_text, notices, sink)?;
            } else if is_text && spec.columns.is_none() {
                text.split('\n').zip(1..).try_for_each(|(line, number)| sink(number, ["", line]))?;
            } else {
                separated::read(&table, spec, notices, &mut |line, [source, target]| {
                    sink(line, [if is_text { "" } else { source }, target])
                })?;
            }
            Ok(name.clone())
        }
        Some(ShortOr::Full(_)) if is_text => Err(Error::new("`text` reads one file, not a source and a target")),
        Some(ShortOr::Full(Sides { source, target })) => {
            let sources = load(source, files)?;
            let targets = load(target, files)?;
            let count = |text: &str| [text.lines().count(), text.trim_end().lines().count()];
            let [all_sources, source_lines] = count(&sources);
            let [all_targets, target_lines] = count(&targets);
            if source_lines != target_lines && all_sources != all_targets {
                let error = Error::new(format!(
                    "{source} has {}, but {target} has {target_lines}",
                    counted(source_lines, "line")
                ));
                return Err(error.help("the two files must match line by line"));
            }
            sources
                .lines()
                .zip(targets.lines())
                .zip(1..)
                .try_for_each(|((source, target), line)| sink(line, [source, target]))?;
            Ok(format!("{source} and {target}"))
        }
    }
}

/// Columns 1 and 2, for a table whose column 0 only numbers its rows.
pub fn columns_after_row_numbers(name: &str, files: &mut Files) -> Result<Option<Vec<String>>> {
    let text = load(name, files)?;
    let table = Table { name, text: &text };
    let numbered = !json_lines::recognises(&table)? && separated::starts_with_row_numbers(&table)?;
    Ok(numbered.then(|| vec!["1".into(), "2".into()]))
}

fn load(name: &str, files: &mut Files) -> Result<String> {
    text::decode(name, &files.read(name, limits::DATA_BYTES)?)
}
