//! Finds how a separated file is cut into cells: by which separator, and whether quotes count.

use super::directives::Directives;
use super::header::{TOP, usual_header};
use super::reading::Dialect;
use super::separated;
use super::table::{Row, SAMPLE, Table, usual_width};
use crate::error::{Error, Result};
use crate::scenario::{ReadingKeys, Separator};
use crate::text::counted;

pub const OTHER_SEPARATORS: &str =
    "if other text stands between source and target, name it, as in `separator: \"|||\"` or `separator: space`";

/// A dialect, and the first rows as it cuts them.
pub struct Sampled {
    pub dialect: Dialect,
    pub rows: Vec<Row>,
    /// The line of a quote that does not close as it should, in a file that must have well-formed ones.
    bad_quote: Option<usize>,
}

/// How well a dialect suits a file. An earlier field outweighs all later ones.
#[derive(PartialEq, PartialOrd)]
struct Fit {
    has_header: bool,
    mostly_split: bool,
    rows_of_usual_width: usize,
    sound_quotes: bool,
}

impl Sampled {
    fn new(table: &Table, skipped_lines: usize, separator: Separator, quotes: Option<bool>) -> Self {
        let body = separated::body(table, skipped_lines);
        let byte = separator.byte().filter(|_| quotes != Some(false));
        let must_be_sound = quotes == Some(true) || matches!(byte, Some(b',' | b';'));
        let (quoting, bad_quote) = match byte.map(|byte| separated::bad_quote(body, byte)) {
            Some(None) => (true, None),
            Some(Some(line)) if must_be_sound => (true, Some(skipped_lines + line)),
            _ => (false, None),
        };
        let dialect = Dialect { separator, quoting, skipped_lines };
        let rows = separated::rows(table, &dialect).take(SAMPLE).collect();
        Self { dialect, rows, bad_quote }
    }

    fn mostly_split(&self) -> bool {
        2 * self.rows.iter().filter(|row| row.cells.len() > 1).count() >= self.rows.len()
    }

    pub fn has_one_column(&self) -> bool {
        let has_any_tab = self.dialect.separator.is_tab() && usual_width(&self.rows).1 > 0;
        !self.mostly_split() && !has_any_tab
    }

    fn fit(&self) -> Fit {
        Fit {
            has_header: self.rows.iter().take(TOP).any(|row| usual_header(&row.cells).is_some()),
            mostly_split: self.mostly_split(),
            rows_of_usual_width: usual_width(&self.rows).1,
            sound_quotes: self.bad_quote.is_none(),
        }
    }

    /// Refuses a dialect that cannot give what the keys ask for.
    pub fn check(&self, table: &Table, keys: &ReadingKeys) -> Result<()> {
        let name = table.name;
        if let Some(line) = self.bad_quote {
            let error =
                table.error(line, format!("a quote opens a field in {name}, and does not close at the field's end"));
            return Err(error.help("close it, double any quote inside it, or set `quotes: false`"));
        }
        let unsplit = self.rows.iter().find(|row| row.cells.len() == 1);
        let Some(row) = unsplit.filter(|_| self.has_one_column() && !keys.is_text) else { return Ok(()) };
        let error: Error = table.error(row.line, format!("{name} has only one column"));
        Err(match &keys.separator {
            Separator::Text(text) => error.remark(&format!("when it is cut at {text:?}")),
            Separator::Auto | Separator::Space => error,
        }
        .help(format!("{OTHER_SEPARATORS}; for plain lines use `kind: text`")))
    }
}

/// The keys decide, then the file's own word, and only then a guess.
pub fn choose(
    table: &Table,
    keys: &ReadingKeys,
    directives: &Directives,
    notices: &mut Vec<String>,
) -> Result<Sampled> {
    let asked = Some(&keys.separator).filter(|separator| **separator != Separator::Auto);
    let known = asked.or(directives.separator.as_ref());
    let separators = ['\t', ',', ';', known.and_then(Separator::byte).map_or('\t', char::from)];
    table.text.split('\n').zip(1..).try_for_each(|(row, line)| table.check_width(line, row, &separators))?;
    let first_lines = || separated::body(table, directives.lines).lines();
    let sampled_after = |comments: usize| {
        let sampled = |separator| Sampled::new(table, directives.lines + comments, separator, keys.quotes);
        match known {
            Some(separator) => Ok(sampled(separator.clone())),
            None if is_table_from_r(table) => Ok(sampled(Separator::of(" "))),
            None => guess(table, |separator| sampled(Separator::of(separator))),
        }
    };
    if known == Some(&Separator::Space) && first_lines().next().is_some_and(|line| line.starts_with(";;;")) {
        // CMUdict opens with comments.
        return sampled_after(first_lines().take_while(|line| line.starts_with(";;;")).count());
    }
    let marked = first_lines().take_while(|line| line.starts_with('#')).count();
    let rest = sampled_after(marked)?;
    if marked == 0 {
        return Ok(rest);
    }
    // A line that starts with `#` is a comment, unless it has the fields of a row.
    let width = usual_width(&rest.rows).0;
    let is_comment = |line: &&str| separated::cut(line, 0, &rest.dialect.separator).cells.len() != width;
    let comments = first_lines().take(marked).take_while(is_comment).count();
    let comments = if rest.rows.is_empty() { 0 } else { comments };
    let first = directives.lines + 1;
    if comments > 0 {
        notices.push(format!("skipped {} of comment, from line {first}", counted(comments, "line")));
    }
    if comments < marked && !rest.rows.is_empty() {
        notices.push(format!(
            "line {} starts with #, and is read as a row; remove it if it is a comment",
            first + comments
        ));
    }
    sampled_after(comments)
}

/// Left to itself, R's `write.table` puts a space between quoted fields.
fn is_table_from_r(table: &Table) -> bool {
    let header = table.text.lines().next().unwrap_or_default();
    let names = header.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
    names.contains("\" \"") && names.split("\" \"").all(|name| !name.contains(['"', '\t']))
}

fn guess(table: &Table, sampled: impl Fn(&str) -> Sampled) -> Result<Sampled> {
    let tabs = sampled("\t");
    // A tab that only trails or indents a line separates nothing.
    let tabbed = tabs.rows.iter().filter(|row| row.filled() > 1).count();
    if 2 * tabbed >= tabs.rows.len() {
        return Ok(tabs);
    }
    let commas = sampled(",");
    let semicolons = sampled(";");
    let by_commas = commas.fit();
    let by_semicolons = semicolons.fit();
    if tabbed > 0 && !by_commas.mostly_split && !by_semicolons.mostly_split {
        return Ok(tabs);
    }
    if by_commas == by_semicolons && by_commas.mostly_split {
        let line = commas.rows.first().map_or(1, |row| row.line);
        let error = table.error(line, format!("commas and semicolons both split {} evenly", table.name));
        return Err(error.help("say which with `separator: comma` or `separator: semicolon`"));
    }
    Ok(if by_semicolons > by_commas { semicolons } else { commas })
}
