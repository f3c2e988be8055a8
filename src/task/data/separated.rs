//! Tab-, comma- and semicolon-separated text.

use std::borrow::Cow;

use super::{LeftOut, Sink, Table, columns};
use crate::error::{Error, Result};
use crate::scenario::{PairsSpec, Separator};
use crate::text::{counted, excerpt};

/// Rows that the guesses look at.
const SAMPLE: usize = 200;
/// A header is looked for among this many.
const TOP: usize = 10;

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// One way of cutting the file into cells.
struct Dialect<'a> {
    separator: u8,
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
    fn rows(&self) -> impl Iterator<Item = Row> {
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
    let (mut at, mut copied, mut tight) = (0, 0, String::new());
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
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let rows_of = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
    let widths = rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1);
    widths
        .map(|width| (width, rows_of(width)))
        .max_by_key(|&(width, count)| (count, usize::MAX - width))
        .unwrap_or((1, 0))
}

fn choose_dialect<'a>(table: &Table<'a>, spec: &PairsSpec) -> Result<(Dialect<'a>, Vec<Row>)> {
    table.text.split('\n').zip(1..).try_for_each(|(row, line)| table.check_width(line, row))?;
    let sampled = |separator| {
        let dialect = Dialect::new(table, separator, spec.quotes.value());
        let sample: Vec<Row> = dialect.rows().take(SAMPLE).collect();
        (dialect, sample)
    };
    let mostly_split = |rows: &[Row]| 2 * rows.iter().filter(|row| row.cells.len() > 1).count() >= rows.len();
    let fit = |(dialect, rows): &(Dialect, Vec<Row>)| {
        let has_header = rows.iter().take(TOP).any(|row| columns::usual_header(&row.cells).is_some());
        (has_header, mostly_split(rows), usual_width(rows).1, dialect.bad_quote.is_none())
    };
    let (dialect, sample) = match spec.separator {
        Separator::Tab => sampled(b'\t'),
        Separator::Comma => sampled(b','),
        Separator::Semicolon => sampled(b';'),
        Separator::Auto => {
            let tabs = sampled(b'\t');
            // A tab that only trails or indents a line separates nothing.
            let tabbed = tabs.1.iter().filter(|row| row.filled() > 1).count();
            let (commas, semicolons) = (|| sampled(b','), || sampled(b';'));
            match (2 * tabbed < tabs.1.len()).then(|| (commas(), semicolons())) {
                None => tabs,
                Some((commas, semicolons)) if !fit(&commas).1 && !fit(&semicolons).1 && tabbed > 0 => tabs,
                Some((commas, semicolons)) if fit(&commas) == fit(&semicolons) && fit(&commas).1 => {
                    let message = format!("commas and semicolons both split {} evenly", table.name);
                    return Err(table
                        .error(commas.1[0].line, message)
                        .help("say which with `separator: comma` or `separator: semicolon`"));
                }
                Some((commas, semicolons)) => {
                    if fit(&semicolons) > fit(&commas) {
                        semicolons
                    } else {
                        commas
                    }
                }
            }
        }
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

/// The header's place in the sample, if there is one.
fn find_header(table: &Table, spec: &PairsSpec, sample: &[Row], notices: &mut Vec<String>) -> Result<Option<usize>> {
    let top = &sample[..sample.len().min(TOP)];
    let needed = spec.columns.as_ref().map_or(2, Vec::len);
    let first_full = top.iter().position(|row| row.filled() >= needed);
    if let Some(names) = spec.columns.as_deref().filter(|columns| columns::has_names(columns)) {
        if spec.header.value() == Some(false) {
            return Err(Error::at("columns", "names need a header, but `header` is false")
                .help("give positions, such as [0, 1]"));
        }
        return Ok(top.iter().position(|row| columns::resolve(table.name, names, &row.cells).is_ok()).or(first_full));
    }
    let usual = top.iter().position(|row| columns::usual_header(&row.cells).is_some());
    // Rows above a later header are a title only if they are set apart from it: by a gap, or by being narrower.
    let set_apart = |index: usize| {
        let gap = index > 0 && top[index].line > top[index - 1].line + 1;
        Some(index) == first_full || gap || top[..index].iter().all(|row| row.filled() < top[index].filled())
    };
    Ok(match (spec.header.value(), usual) {
        (Some(false), _) | (None, None) => None,
        (Some(true), _) => usual.filter(|&index| set_apart(index)).or(first_full),
        (None, Some(index)) => {
            let (line, names) = (top[index].line, excerpt(&top[index].cells.join(", ")));
            notices.push(match set_apart(index) {
                true => format!("line {line} ({names}) is taken as a header; set `header: false` if it is data"),
                false => format!(
                    "line {line} ({names}) looks like a header, but has pairs above it, so it is read as a pair"
                ),
            });
            set_apart(index).then_some(index)
        }
    })
}

fn choose_columns(table: &Table, spec: &PairsSpec, header: Option<&Row>, data: &[Row]) -> Result<[usize; 2]> {
    let names = header.map_or(&[][..], |header| &header.cells);
    let width = data.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let Some(wanted) = &spec.columns else {
        // A spreadsheet whose table does not start in column A leaves empty columns.
        let mut used = (0..width).filter(|&column| data.iter().any(|row| !row.cell(column).is_empty()));
        return Ok(columns::usual_header(names).or_else(|| Some([used.next()?, used.next()?])).unwrap_or([0, 1]));
    };
    let chosen = columns::resolve(table.name, wanted, names)?;
    match chosen.into_iter().find(|&column| column >= width && !data.is_empty()) {
        Some(column) => {
            Err(Error::at("columns", format!("{} has no column {column}: it has {width}, counted from 0", table.name)))
        }
        None => Ok(chosen),
    }
}

pub fn starts_with_row_numbers(table: &Table) -> Result<bool> {
    let spec = PairsSpec::default();
    let (_, sample) = choose_dialect(table, &spec)?;
    let has_header = find_header(table, &spec, &sample, &mut Vec::new())?.is_some();
    Ok(!has_header && usual_width(&sample).0 > 2 && columns::counts_up(sample.iter().skip(1).map(|row| row.cell(0))))
}

pub fn read(table: &Table, spec: &PairsSpec, notices: &mut Vec<String>, sink: Sink) -> Result<()> {
    let (dialect, sample) = choose_dialect(table, spec)?;
    let header_index = find_header(table, spec, &sample, notices)?;
    let (header, first_row) = (header_index.map(|index| &sample[index]), header_index.map_or(0, |index| index + 1));
    let data = &sample[first_row..];
    let chosen = choose_columns(table, spec, header, data)?;
    if let Some(titles @ 1..) = header_index {
        notices.push(format!("skipped {} above the header, from line {}", counted(titles, "row"), sample[0].line));
    }
    if spec.columns.is_none() {
        let numbered =
            chosen.into_iter().filter(|&column| columns::counts_up(data.iter().skip(1).map(|row| row.cell(column))));
        notices.extend(numbered.map(|column| columns::row_numbers_notice(&column.to_string())));
    }
    let width = header.map_or(usual_width(&sample).0, |header| header.cells.len());
    let strict = dialect.separator != b'\t' && (spec.columns.is_none() || header.is_some());
    let (mut repeated, mut spanning) = (LeftOut::default(), None);
    for row in dialect.rows().skip(first_row) {
        if strict && row.cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let (found, separator) = (row.cells.len(), char::from(dialect.separator));
            let error = table
                .error(row.line, format!("this row of {} has {found} fields, where others have {width}", table.name));
            return Err(error
                .help(format!("put quotes round text that holds `{separator}`, or give every row the same columns")));
        }
        if dialect.separator == b'\t' && row.cells.iter().any(|cell| cell.contains('\n')) {
            spanning.get_or_insert(row.line);
        }
        if header.is_some_and(|header| {
            chosen.iter().all(|&column| header.cell(column) == row.cell(column).trim_start_matches('\u{FEFF}'))
        }) {
            repeated.add(row.line);
        } else if chosen.iter().all(|&column| row.cell(column).is_empty()) {
            // Something stands in another column, so this is a row with its sides missing, not a blank one.
            sink(row.line, ["?", ""])?;
        } else {
            sink(row.line, chosen.map(|column| row.cell(column)))?;
        }
    }
    notices.extend(repeated.describe("repeating the header", "line"));
    notices
        .extend(spanning.map(|line| {
            format!("a quoted field runs on past line {line}; set `quotes: false` if the quotes are text")
        }));
    Ok(())
}
