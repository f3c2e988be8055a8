//! Turns a file of an older format into today's. Each format's reader is frozen: it shares no code with today's readers
//! of data, and must never change, since a run's weights are only good for the rows that they were trained on.

mod format_1;
mod format_2;

use std::sync::Arc;

use serde_json::Value;

use super::Manifest;
use crate::run::Run;
use crate::scenario::{ColumnNames, Document, Files, PairsSpec, ReadingKeys, Source, TaskSpec};

pub enum Migration {
    None,
    Format1,
    Format2(format_2::Readings),
}

impl Migration {
    /// With the manifest as today's format has it.
    pub fn of(format: u64, manifest: &[u8]) -> serde_json::Result<(Self, Manifest)> {
        if format > 2 {
            return Ok((Self::None, serde_json::from_slice(manifest)?));
        }
        let mut manifest: serde_json::Map<String, Value> = serde_json::from_slice(manifest)?;
        if format < 2 {
            format_1::upgrade(&mut manifest);
        }
        let readings = format_2::upgrade(&mut manifest)?;
        let migration = if format < 2 { Self::Format1 } else { Self::Format2(readings) };
        Ok((migration, serde_json::from_value(manifest.into())?))
    }

    /// The rows of each data file that the scenario names, as that release read them.
    pub fn add_rows(&self, source: &Arc<Source>, settings: &[String], files: &mut Files) {
        if matches!(self, Self::None) {
            return;
        }
        let Ok(document) = Document::parse(source.clone()).and_then(|plain| plain.with_settings(settings)) else {
            return;
        };
        let names = Some(document.variant_names()).filter(|names| !names.is_empty()).unwrap_or(vec![String::new()]);
        let tasks = names.iter().filter_map(|name| document.variant(name).scenario().ok()?.task);
        for task in tasks {
            if let Some(spec) = task.pairs() {
                self.add_rows_of(spec, matches!(task, TaskSpec::Text(_)), files);
            }
        }
    }

    fn add_rows_of(&self, spec: &PairsSpec, is_text: bool, files: &mut Files) {
        let mut trained_on = ColumnNames::default();
        for file in spec.file.iter().chain(&spec.valid_file) {
            let read = |keys: &ReadingKeys, files: &mut Files| {
                let reading = |text: &str| match self {
                    Self::Format2(readings) => readings.of(keys),
                    _ => format_1::guess(text, keys),
                };
                format_2::rows(keys, files, reading)
            };
            // A file that cannot be read belongs to a variant that never ran.
            if let Ok(rows) = files.rows(spec.reading_keys(file, is_text, &trained_on), read) {
                trained_on = rows.columns.clone();
            }
        }
    }

    pub fn mend_measures(&self, run: &mut Run) {
        if matches!(self, Self::Format1) {
            format_1::forget_answers_to_text(run);
        }
    }
}
