//! Prose has commas too, and is no table.

use itertools::Itertools;

use super::header::{TOP, usual_header};
use super::table::{SAMPLE, Table};

const CLOSING: [char; 7] = ['"', '\'', '”', '’', '»', ')', ' '];

/// Whether its commas and semicolons stand within sentences, and not between fields.
pub fn is_prose(table: &Table) -> bool {
    let lines = table.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(SAMPLE).map(|line| &line[..line.floor_char_boundary(4096)]).collect();
    let most = |holds: &dyn Fn(&str) -> bool| 2 * lines.iter().filter(|line| holds(line)).count() > lines.len();
    let is_header = |line: &&str| usual_header(&line.split([',', ';']).collect_vec()).is_some();
    if most(&|line| line.contains('\t')) || lines.iter().take(TOP).any(is_header) || !stops_are_spaced(&lines) {
        return false;
    }
    let commonest = [',', ';'].map(|stop| {
        let counts = lines.iter().map(|line| line.matches(stop).count()).filter(|count| *count > 0).counts();
        counts.into_values().max().unwrap_or(0)
    });
    let is_uneven = commonest.iter().all(|rows| 4 * rows < 3 * lines.len());
    most(&runs_on_past_its_stop) || (is_uneven && most(&|line| line.split_whitespace().count() >= 5))
}

/// A writer leaves a space after one, and a program that writes a table does not.
fn stops_are_spaced(lines: &[&str]) -> bool {
    let after_stops = lines.iter().flat_map(|line| line.match_indices([',', ';']).map(|(at, _)| &line[at + 1..]));
    let is_spaced = |rest: &&str| {
        let rest = rest.trim_start_matches(['"', '\'', '”', '’']);
        rest.is_empty() || rest.starts_with(' ')
    };
    let (spaced, tight): (Vec<&str>, Vec<&str>) = after_stops.partition(is_spaced);
    spaced.len() > 3 * tight.len()
}

/// In a pair of sentences, both end. Here the first part is only a clause.
fn runs_on_past_its_stop(line: &str) -> bool {
    let ends = |text: &str| text.trim_end_matches(CLOSING).ends_with(['.', '!', '?', '…']);
    let Some((first, _)) = line.split_once([',', ';']) else { return false };
    let is_quoted_field = first.starts_with('"') && line.contains("\", \"");
    !ends(first) && !is_quoted_field && (ends(line) || line.ends_with([',', ';', ':']))
}
