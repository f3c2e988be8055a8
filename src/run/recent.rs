//! Runs that are kept without being asked, so that quitting loses nothing.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Plan, Run, atomic, file};
use crate::error::{Error, Result};
use crate::limits::MIB;

/// The oldest go once there are more than this many, or they take more than this.
const MOST_RUNS: usize = 20;
const DISK_BUDGET: usize = 512 * MIB;

/// `ATTNLAB_HOME`, or else the system's place for a program's data.
pub fn folder() -> Option<PathBuf> {
    let system = || directories::ProjectDirs::from("", "", "attnlab").map(|dirs| dirs.data_local_dir().to_path_buf());
    Some(std::env::var_os("ATTNLAB_HOME").map(PathBuf::from).or_else(system)?.join("recent"))
}

/// The newest first.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<PathBuf> = entries.filter(|path| file::is_named_as_run(path)).collect();
    runs.sort_by_cached_key(|path| {
        std::cmp::Reverse(path.metadata().and_then(|found| found.modified()).unwrap_or(SystemTime::UNIX_EPOCH))
    });
    runs
}

/// A name for files that belong to this run.
pub fn file_stem(plan: &Plan) -> String {
    let name = &plan.document.source.name;
    let stem = Path::new(name.rsplit(' ').next().unwrap_or(name))
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    stem.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect()
}

pub fn keep(folder: &Path, run: &mut Run) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::failure(format!("cannot make {}: {cause}", folder.display())))?;
    let stem = format!("{}-{}", file_stem(&run.plan), chrono::Local::now().format("%Y%m%d-%H%M%S"));
    let path = atomic::unused_name(folder, &stem, "attn");
    file::save_within(run, &path, DISK_BUDGET / 2)?;
    let mut used = 0;
    for (index, older) in list(folder).into_iter().enumerate() {
        used += older.metadata().map_or(0, |found| found.len() as usize);
        if older != path && (index >= MOST_RUNS || used > DISK_BUDGET) {
            // One that will not go only takes room.
            _ = std::fs::remove_file(older);
        }
    }
    Ok(path)
}
