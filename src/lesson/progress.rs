//! How far a learner has come in each lesson of the course.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::run::{GivenAnswer, atomic};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonProgress {
    /// The one last shown, from 0.
    pub slide: usize,
    pub slides: usize,
    /// The recap has been reached.
    pub finished: bool,
    pub right: usize,
    pub questions: usize,
    pub answers: Vec<GivenAnswer>,
}

/// By lesson.
pub type CourseProgress = BTreeMap<String, LessonProgress>;

impl LessonProgress {
    pub fn has_begun(&self) -> bool {
        self.slide > 0 || self.finished || !self.answers.is_empty()
    }
}

/// Beside the folder of recent runs.
pub fn file(recent: &Path) -> PathBuf {
    recent.with_file_name("progress.json")
}

/// A file that is missing or damaged is no progress.
pub fn read(file: &Path) -> CourseProgress {
    std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Reads the file first, since another attnlab may have written to it.
pub fn change(file: &Path, change: impl FnOnce(&mut CourseProgress)) -> Result<()> {
    let mut all = read(file);
    change(&mut all);
    let folder = crate::scenario::folder_of(file);
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::failure(format!("cannot make {}: {cause}", folder.display())))?;
    atomic::write(file, |out| out.write_all(&serde_json::to_vec(&all)?))
}
