//! Finds how a separated file is cut into cells: by which separator, and whether quotes count.

use std::borrow::Cow;

use super::{Table, columns};
use crate::error::Result;
use crate::scenario::{PairsSpec, Separator};

/// Rows that the guesses look at.
const SAMPLE: usize = 200;

/// A header is looked for among this many.
pub const TOP: usize = 10;

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// One way of cutting the file into cells.
pub struct Dialect<'a> {
    pub separator: u8,
    quoting: bool,
    /// The file from its first row on.
    body: Cow<'a, str>,
    skipped_lines: usize,
    /// The line of a quote that does not close as it should, in a file that must have well-formed ones.
    bad_quote: Option<usize>,
}

/// Anki's `#key:value` and Excel's `sep=;`.
pub fn is_directive(line: &str) -> bool {
    let key = line.strip_prefix('#').and_then(|rest| rest.split_once(':')).map(|(key, _)| key);
    let is_word =
        |key: &str| !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || " _-".contains(letter));
    key.is_some_and(is_word) || (line.starts_with("sep=") && line.len() <= 5)
}

impl<'a> Dialect<'a> {
    fn new(table: &Table<'a>, separator: u8, quotes: Option<bool>) -> Self {
        let leading =
            table.text.split_inclusive('\n').take_while(|line| line.trim().is_empty() || is_directive(line.trim()));
        let (skipped_lines, start) = leading.fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
        let body = &table.text[start..];
        let plain = Self { separator, quoting: false, body: body.into(), skipped_lines, bad_quote: None };
        match (quotes != Some(false)).then(|| tight_quotes(body, char::from(separator))) {
            Some(Ok(body)) => Self { quoting: true, body, ..plain },
            Some(Err(offset)) if quotes == Some(true) || separator != b'\t' => Self {
                bad_quote: Some(skipped_lines + body[..offset].matches('\n').count() + 1),
                quoting: true,
                ..plain
            },
            _ => plain,
        }
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.separator).quoting(self.quoting).has_headers(false).flexible(true);
        let rows = builder.from_reader(self.body.as_bytes()).into_records().flatten().map(|record| {
            // A record's position is where the reader stood before it passed any empty lines.
            let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            let empty_lines = self.body.as_bytes()[byte..].iter().take_while(|byte| **byte == b'\n').count();
            Row {
                line: self.skipped_lines + line + empty_lines,
                cells: record.iter().take(4096).map(String::from).collect(),
            }
        });
        rows.filter(|row| row.filled() > 0)
    }
}

/// Checks that each field that opens with a quote is well formed, and removes spaces before such a quote.
/// The error is the offset of the first that is not. The csv crate would read on in silence.
fn tight_quotes(text: &str, separator: char) -> Result<Cow<'_, str>, usize> {
    let mut at = 0;
    let mut copied = 0;
    let mut tight = String::new();
    while at < text.len()
        && let Some(next) = text[at..].find('"')
    {
        let open = at + next;
        let field_start = text[..open].trim_end_matches(' ').len();
        at = open + 1;
        if field_start > 0 && !text[..field_start].ends_with([separator, '\n']) {
            continue;
        }
        loop {
            at += text[at..].find('"').ok_or(open)? + 1;
            if !text[at..].starts_with('"') {
                break;
            }
            at += 1;
        }
        if text[at..].trim_start_matches(' ').starts_with(|after| after != separator && after != '\n') {
            return Err(open);
        }
        if field_start < open {
            tight.push_str(&text[copied..field_start]);
            copied = open;
        }
    }
    Ok(if copied == 0 { text.into() } else { (tight + &text[copied..]).into() })
}

/// The commonest number of cells among rows with more than one, and how many rows have it.
pub fn usual_width(rows: &[Row]) -> (usize, usize) {
    let rows_of = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
    let widths = rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1);
    widths
        .map(|width| (width, rows_of(width)))
        .max_by_key(|&(width, count)| (count, usize::MAX - width))
        .unwrap_or((1, 0))
}

/// A dialect, and the first rows as it cuts them.
type Sampled<'a> = (Dialect<'a>, Vec<Row>);

fn sampled<'a>(table: &Table<'a>, spec: &PairsSpec, separator: u8) -> Sampled<'a> {
    let dialect = Dialect::new(table, separator, spec.quotes.value());
    let sample = dialect.rows().take(SAMPLE).collect();
    (dialect, sample)
}

fn mostly_split(rows: &[Row]) -> bool {
    2 * rows.iter().filter(|row| row.cells.len() > 1).count() >= rows.len()
}

/// How well a dialect suits a file. An earlier field outweighs all later ones.
#[derive(PartialEq, PartialOrd)]
struct Fit {
    has_header: bool,
    mostly_split: bool,
    rows_of_usual_width: usize,
    sound_quotes: bool,
}

impl Fit {
    fn of((dialect, rows): &Sampled) -> Self {
        Self {
            has_header: rows.iter().take(TOP).any(|row| columns::usual_header(&row.cells).is_some()),
            mostly_split: mostly_split(rows),
            rows_of_usual_width: usual_width(rows).1,
            sound_quotes: dialect.bad_quote.is_none(),
        }
    }
}

fn guess<'a>(table: &Table<'a>, spec: &PairsSpec) -> Result<Sampled<'a>> {
    let tabs = sampled(table, spec, b'\t');
    // A tab that only trails or indents a line separates nothing.
    let tabbed = tabs.1.iter().filter(|row| row.filled() > 1).count();
    if 2 * tabbed >= tabs.1.len() {
        return Ok(tabs);
    }
    let commas = sampled(table, spec, b',');
    let semicolons = sampled(table, spec, b';');
    let by_commas = Fit::of(&commas);
    let by_semicolons = Fit::of(&semicolons);
    if tabbed > 0 && !by_commas.mostly_split && !by_semicolons.mostly_split {
        return Ok(tabs);
    }
    if by_commas == by_semicolons && by_commas.mostly_split {
        let error = table.error(commas.1[0].line, format!("commas and semicolons both split {} evenly", table.name));
        return Err(error.help("say which with `separator: comma` or `separator: semicolon`"));
    }
    Ok(if by_semicolons > by_commas { semicolons } else { commas })
}

pub fn choose_dialect<'a>(table: &Table<'a>, spec: &PairsSpec) -> Result<Sampled<'a>> {
    table.text.split('\n').zip(1..).try_for_each(|(row, line)| table.check_width(line, row))?;
    let (dialect, sample) = match spec.separator {
        Separator::Tab => sampled(table, spec, b'\t'),
        Separator::Comma => sampled(table, spec, b','),
        Separator::Semicolon => sampled(table, spec, b';'),
        Separator::Auto => guess(table, spec)?,
    };
    if let Some(line) = dialect.bad_quote {
        let error = table
            .error(line, format!("a quote opens a field in {}, and does not close at the field's end", table.name));
        return Err(error.help("close it, double any quote inside it, or set `quotes: false`"));
    }
    let one_is_enough = spec.columns.as_ref().is_some_and(|columns| columns.len() == 1);
    let splits = mostly_split(&sample) || (dialect.separator == b'\t' && usual_width(&sample).1 > 0);
    if let Some(row) = sample.iter().find(|row| row.cells.len() == 1).filter(|_| !splits && !one_is_enough) {
        let error = table.error(row.line, format!("{} has only one column", table.name));
        return Err(
            error.help("put a tab, a comma or a semicolon between source and target; for plain lines use `kind: text`")
        );
    }
    Ok((dialect, sample))
}
