//! Which exercises a learner has passed.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::run::{atomic, recent};
use crate::scenario::folder_of;

fn file() -> Option<PathBuf> {
    Some(recent::folder()?.with_file_name("exercises.json"))
}

/// A file that is missing or damaged holds none.
pub fn done() -> BTreeSet<String> {
    file().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()).unwrap_or_default()
}

pub fn mark_done(name: &str) -> Result<()> {
    let mut all = done();
    if !all.insert(name.into()) {
        return Ok(());
    }
    let file = file().ok_or_else(recent::no_folder)?;
    std::fs::create_dir_all(folder_of(&file))
        .map_err(|cause| Error::failure(format!("cannot write {}: {cause}", file.display())))?;
    atomic::write(&file, |out| out.write_all(&serde_json::to_vec(&all)?))
}
