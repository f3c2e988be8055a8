//! A file that a run has not seen, read with the run's own settings.

use std::sync::Arc;

use super::corpus::Corpus;
use super::{Reader, Task, data, running, split};
use crate::error::Result;
use crate::scenario::{DataFile, Files, PairsSpec};
use crate::tokens::Tokenizer;

pub struct TestSet {
    /// Its validation examples are the file's.
    pub task: Task,
    /// For pairs: each row's line, source and target as the file has them, however long.
    pub rows: Vec<(usize, [String; 2])>,
}

impl TestSet {
    /// For a pretrained model, which has no settings of its own for data.
    pub fn read_with(
        reader: &Reader,
        spec: &PairsSpec,
        file: &DataFile,
        is_text: bool,
        files: &mut Files,
    ) -> Result<Self> {
        let mut notices = Vec::new();
        let mut rows = reader.rows(spec, Some(file), is_text, files, &mut notices)?;
        let task = reader.of_rows(&rows, notices)?;
        rows.retain(|_| reader.translates());
        Ok(Self { task, rows })
    }

    pub fn read(spec: &PairsSpec, file: &DataFile, tokenizer: &Tokenizer, files: &mut Files) -> Result<Self> {
        let corpus = Arc::new(Corpus::unseen(spec, file, tokenizer, files)?);
        let task = match tokenizer.block() {
            Some(block) => running::task(corpus, block, 0.0, 0)?,
            None => split::task(corpus, 0.0, 0)?,
        };
        let mut rows = Vec::new();
        if !tokenizer.is_text() {
            data::read(spec, Some(file), false, files, &mut Vec::new(), &mut |line, texts| {
                if texts.iter().all(|text| !text.trim().is_empty()) {
                    rows.push((line, texts.map(String::from)));
                }
                Ok(())
            })?;
        }
        Ok(Self { task, rows })
    }
}
