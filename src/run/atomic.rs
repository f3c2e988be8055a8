//! Writing a file so that a kill or a full disk leaves the old one whole.

use std::fs::{File, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::scenario::{folder_of, is_same_file};
use crate::tensor::workers::lock;

fn failure(path: &Path, cause: &io::Error) -> Error {
    let cause = cause.to_string();
    // The temporary file's name means nothing to the user.
    let plain = cause.split(" at path ").next().unwrap_or_default();
    Error::failure(format!("cannot write {}: {plain}", path.display()))
}

/// Files that are still being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// For a process that is about to end. Nothing new is begun for as long as the guard is held.
pub fn abandon_writes() -> MutexGuard<'static, Vec<PathBuf>> {
    let mut unfinished = lock(&UNFINISHED);
    for path in unfinished.drain(..) {
        _ = std::fs::remove_file(path);
    }
    unfinished
}

/// A new file beside the target, and the target with any link followed.
fn beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let existing = target.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let permissions = existing.map(|existing| existing.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let mut unfinished = lock(&UNFINISHED);
    unfinished.retain(|path| path.exists());
    // An ordinary new file's permissions, not a temporary one's.
    let file = tempfile::Builder::new()
        .prefix(".attnlab-")
        .suffix(".part")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    unfinished.push(file.path().into());
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    Ok((file, target))
}

/// `stem.ending` in the folder, with a number added if that is taken.
pub fn unused_name(folder: &Path, stem: &str, ending: &str) -> PathBuf {
    let name = |copy| if copy == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{copy}.{ending}") };
    (1..).map(|copy| folder.join(name(copy))).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Finds out now what would otherwise fail after the work is done.
pub fn check_writable(path: &Path) -> Result<()> {
    beside(path).map(drop).map_err(|cause| failure(path, &cause))
}

/// For files that were named with a flag. A run knows its own.
pub fn check_is_not_data<'a>(path: &Path, data: impl IntoIterator<Item = &'a String>) -> Result<()> {
    if data.into_iter().any(|file| is_same_file(path, file.as_ref())) {
        return Err(Error::new(format!("{} is the data itself", path.display())).help("write to another name"));
    }
    Ok(())
}

pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let written = beside(path).and_then(|(mut file, target)| {
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|error| error.error)
    });
    written.map_err(|cause| failure(path, &cause))
}

/// As [`write`], under a name that no file has, even if another program looks for one at the same moment.
pub fn write_new(
    folder: &Path,
    stem: &str,
    ending: &str,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<PathBuf> {
    let wanted = unused_name(folder, stem, ending);
    let written = beside(&wanted).and_then(|(mut file, _)| {
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        loop {
            let path = unused_name(folder, stem, ending);
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(failed) => return Err(failed.error),
            }
        }
    });
    written.map_err(|cause| failure(&wanted, &cause))
}

/// A file as it was at one time, to tell later whether it has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub path: PathBuf,
    modified: SystemTime,
    bytes: u64,
}

impl Stamp {
    /// None where there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok().filter(|found| found.is_file())?;
        Some(Self { path: path.into(), modified: found.modified().ok()?, bytes: found.len() })
    }

    pub fn is_current(&self) -> bool {
        Self::of(&self.path).as_ref() == Some(self)
    }
}
