//! Runs that are kept without being asked, so that quitting loses nothing.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::atomic::Stamp;
use super::{Plan, Run, atomic, file};
use crate::error::{Error, Result};
use crate::limits::MIB;

/// Runs go once there are more than this many, or they take more than this.
const MOST_RUNS: usize = 20;
const DISK_BUDGET: usize = 384 * MIB;
/// For one run's weights. A larger model keeps only its last ones.
const RUN_BUDGET: usize = 16 * MIB;

/// `ATTNLAB_HOME`, or else the system's place for a program's data.
pub fn folder() -> Option<PathBuf> {
    let system = || directories::ProjectDirs::from("", "", "attnlab").map(|dirs| dirs.data_local_dir().to_path_buf());
    Some(
        std::env::var_os("ATTNLAB_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from)
            .or_else(system)?
            .join("recent"),
    )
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

/// In place of the copy that was kept of it before, if there is one.
pub fn keep(folder: &Path, run: &mut Run) -> Result<PathBuf> {
    let stem = file_stem(&run.plan);
    let earlier = run.recent.clone().filter(Stamp::is_current);
    let path = add(folder, &stem, |file| file::fill(run, file, RUN_BUDGET))?;
    if let Some(earlier) = earlier {
        _ = std::fs::remove_file(earlier.path);
    }
    run.recent = Stamp::of(&path);
    run.mark_saved();
    drop_surplus(folder, &path);
    Ok(path)
}

/// For a saved run that is about to be replaced.
pub fn keep_copy(folder: &Path, saved: &Path) -> Result<PathBuf> {
    let stem = saved.file_stem().unwrap_or_default().to_string_lossy();
    let path = add(folder, &stem, |file| io::copy(&mut File::open(saved)?, file).map(drop))?;
    drop_surplus(folder, &path);
    Ok(path)
}

fn add(folder: &Path, stem: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::failure(format!("cannot make {}: {cause}", folder.display())))?;
    atomic::write_new(folder, &format!("{stem}-{}", chrono::Local::now().format("%Y%m%d-%H%M%S")), "attn", fill)
}

/// The oldest go first, but those with notes or answers only after all others.
fn drop_surplus(folder: &Path, newest: &Path) {
    let mut runs = list(folder);
    runs.sort_by_cached_key(|path| (path != newest, !file::journal(path).is_ok_and(|journal| journal.has_entries())));
    let mut count = 0;
    let mut used = 0;
    for path in runs {
        let bytes = path.metadata().map_or(0, |found| found.len() as usize);
        // One run of over the whole budget must not push out all the others.
        let counted = if path == newest { bytes.min(DISK_BUDGET / 2) } else { bytes };
        if count < MOST_RUNS && used + counted <= DISK_BUDGET {
            count += 1;
            used += counted;
        } else {
            // One that will not go only takes room.
            _ = std::fs::remove_file(path);
        }
    }
}

pub fn no_folder() -> Error {
    Error::failure("there is no folder for recent runs; set ATTNLAB_HOME")
}
