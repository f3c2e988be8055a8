//! A file that a run has not seen, read with the run's own settings.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::corpus::Corpus;
use super::data::{self, BareLayout};
use super::published::Extent;
use super::{Task, running, split};
use crate::error::Result;
use crate::limits;
use crate::scenario::{ColumnNames, DataFile, Files, PairsSpec, Rows, ShortOr, Sides, TaskSpec};
use crate::text::composed;

pub struct TestSet {
    /// Its validation examples are the file's.
    pub task: Task,
    /// Empty unless the model writes whole answers.
    pub segments: Vec<Segment>,
}

/// One input and its right answers, as the files have them, however long.
pub struct Segment {
    pub line: usize,
    pub source: String,
    pub references: Vec<String>,
}

impl TestSet {
    /// For the model of `own`, which `spec` describes and which read `own_files`. With `references`, `data` has the
    /// inputs alone.
    pub fn read(
        own: &Task,
        spec: Option<&TaskSpec>,
        own_files: &Files,
        data: &str,
        references: &[String],
    ) -> Result<Self> {
        let any_length = PairsSpec { max_length: limits::TOKENS, ..PairsSpec::default() };
        let keys = spec.and_then(TaskSpec::pairs).unwrap_or(&any_length);
        let keys = &own.reader().map_or_else(|| keys.clone(), |reader| reader.keys(keys));
        let takes_only_pairs = own.tokenizer.classified().is_some() || own.tokenizer.is_chat();
        let files = &mut Files::in_folder(Path::new(""));
        let mut notices = Vec::new();
        let is_text = match (own.reader(), spec) {
            (None, _) => own.is_text,
            (Some(reader), _) if reader.translates() || takes_only_pairs || !references.is_empty() => false,
            (Some(_), Some(spec)) => matches!(spec, TaskSpec::Text(_)),
            (Some(_), None) => holds_text(data, files, &mut notices),
        };
        let trained_on = match keys.file {
            Some(_) => {
                data::own_rows(keys, matches!(spec, Some(TaskSpec::Text(_))), &mut own_files.clone())?.columns.clone()
            }
            None => ColumnNames::default(),
        };
        let beside = |target: &String| ShortOr::Full(Sides { source: data.into(), target: target.clone() });
        let named: Vec<DataFile> = if references.is_empty() {
            vec![ShortOr::Short(data.into())]
        } else {
            references.iter().map(beside).collect()
        };
        let read = |file: &DataFile| data::held_out_rows(keys, file, is_text, &trained_on, files);
        let sets = named.iter().map(read).collect::<Result<Vec<_>>>()?;

        let mut task = match (own.reader(), own.tokenizer.block()) {
            (Some(reader), _) => reader.task_of(
                &sets,
                is_text,
                Extent { most_examples: usize::MAX, is_one_text: true, block: keys.block },
            )?,
            (None, Some(block)) => {
                running::task(Arc::new(Corpus::unseen(keys, &sets, &own.tokenizer)?), block, 0.0, 0)?
            }
            (None, None) => split::task(Arc::new(Corpus::unseen(keys, &sets, &own.tokenizer)?), 0.0, 0)?,
        };
        task.notices.extend(notices);
        let segments = if own.tokenizer.closes_targets() && !is_text { segments(&sets) } else { Vec::new() };
        Ok(Self { task, segments })
    }
}

/// For a model that takes either, where nothing else says.
fn holds_text(data: &str, files: &mut Files, notices: &mut Vec<String>) -> bool {
    let layout = data::bare_layout(data, &PairsSpec::default(), files).ok();
    match layout {
        Some(BareLayout::Pairs) => {
            notices.push(format!("{data} is read as prompts and targets; `kind: text` reads it as text"));
        }
        Some(BareLayout::LikelyPairs | BareLayout::NumberedPairs) => {
            notices.push(format!("{data} is read as text; `kind: pairs` reads it as prompts and targets"));
        }
        _ => {}
    }
    layout != Some(BareLayout::Pairs)
}

/// Each row of one file is a segment. Several files of references share their lines.
fn segments(sets: &[Arc<Rows>]) -> Vec<Segment> {
    let mut segments = BTreeMap::new();
    for rows in sets {
        let whole = rows.iter().filter(|(_, sides)| sides.iter().all(|text| !text.trim().is_empty()));
        for (place, (line, [source, target])) in whole.enumerate() {
            let new = || Segment { line, source: composed(source.into()), references: Vec::new() };
            let segment = segments.entry(if sets.len() > 1 { line } else { place }).or_insert_with(new);
            segment.references.push(composed(target.into()));
        }
    }
    segments.into_values().collect()
}
