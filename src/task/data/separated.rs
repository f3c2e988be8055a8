//! Tab-, comma- and semicolon-separated text: its header, its columns and its rows.

use super::dialect::{Row, TOP, choose_dialect, usual_width};
use super::{LeftOut, Sink, Table, columns};
use crate::error::{Error, Result};
use crate::scenario::PairsSpec;
use crate::text::{counted, excerpt};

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
            let line = top[index].line;
            let names = excerpt(&top[index].cells.join(", "));
            notices.push(if set_apart(index) {
                format!("line {line} ({names}) is taken as a header; set `header: false` if it is data")
            } else {
                format!("line {line} ({names}) looks like a header, but has pairs above it, so it is read as a pair")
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
    let header = header_index.map(|index| &sample[index]);
    let first_row = header_index.map_or(0, |index| index + 1);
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
    let mut repeated = LeftOut::default();
    let mut spanning = None;
    for row in dialect.rows().skip(first_row) {
        if strict && row.cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let found = row.cells.len();
            let separator = char::from(dialect.separator);
            let error = table
                .error(row.line, format!("this row of {} has {found} fields, where others have {width}", table.name));
            return Err(error
                .help(format!("put quotes round text that holds `{separator}`, or give every row the same columns")));
        }
        if dialect.separator == b'\t' && row.cells.iter().any(|cell| cell.contains('\n')) {
            spanning.get_or_insert(row.line);
        }
        let repeats = |header: &Row| {
            chosen.iter().all(|&column| header.cell(column) == row.cell(column).trim_start_matches('\u{FEFF}'))
        };
        if header.is_some_and(repeats) {
            repeated.add(row.line);
        } else if chosen.iter().all(|&column| row.cell(column).is_empty()) {
            // Something stands in another column, so this is a row with its sides missing, not a blank one.
            sink(row.line, ["?", ""])?;
        } else {
            sink(row.line, chosen.map(|column| row.cell(column)))?;
        }
    }
    notices.extend(repeated.describe("repeating the header", "line"));
    if let Some(line) = spanning {
        notices.push(format!("a quoted field runs on past line {line}; set `quotes: false` if the quotes are text"));
    }
    Ok(())
}
