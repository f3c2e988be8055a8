//! Where a recording's files are on disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::LOG;
use crate::error::{Error, Result};
use crate::scenario::{FileStamp, Shelf, Shelved, ending, folder_of, read_limited};
use crate::text::excerpt;

/// A folder with a log, that log, or a bare array.
pub fn is_recording(path: &Path) -> bool {
    path.join(LOG).is_file() || path.ends_with(LOG) || ["npy", "npz"].contains(&ending(path).as_str())
}

/// The folders just inside this one that hold a log.
pub fn recordings_in(folder: &Path) -> Vec<PathBuf> {
    let inside = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    inside.filter(|path| path.join(LOG).is_file()).sorted().collect()
}

pub fn shelve(path: &Path) -> Result<Shelved> {
    if path.exists() && !is_recording(path) {
        return Err(Error::new(format!("{} is no .npy or .npz file, and no folder that holds {LOG}", path.display())));
    }
    let main = if is_recording(path) && !path.is_dir() { path.into() } else { path.join(LOG) };
    let shelf = Arc::new(Folder(folder_of(&main).into()));
    Ok(Shelved { shelf, main: main.file_name().unwrap_or_default().to_string_lossy().into() })
}

#[derive(Debug)]
struct Folder(PathBuf);

impl Shelf for Folder {
    fn read(&self, name: &str, limit: usize) -> Result<Vec<u8>> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Error::new(format!("{} lies outside the recording's folder", excerpt(name))));
        }
        read_limited(&self.0.join(name), limit)
    }

    fn stamp(&self, name: &str) -> Option<FileStamp> {
        let found = self.0.join(name).metadata().ok()?;
        Some((found.modified().ok()?, found.len()))
    }
}
