//! Writing a file so that a kill or a full disk leaves the old one whole.

use std::fs::{File, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::scenario::folder_of;

fn failure(path: &Path, cause: &io::Error) -> Error {
    let cause = cause.to_string();
    // The temporary file's name means nothing to the user.
    let plain = cause.split(" at path ").next().unwrap_or_default();
    Error::failure(format!("cannot write {}: {plain}", path.display()))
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
    // An ordinary new file's permissions, not a temporary one's.
    let file = tempfile::Builder::new()
        .prefix(".attnlab-")
        .suffix(".part")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    Ok((file, target))
}

/// `stem.ending` in the folder, with a number added if that is taken.
pub fn unused_name(folder: &Path, stem: &str, ending: &str) -> PathBuf {
    let name = |copy| if copy == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{copy}.{ending}") };
    (1..).map(|copy| folder.join(name(copy))).find(|path| !path.exists()).unwrap_or_default()
}

/// Finds out now what would otherwise fail after the work is done.
pub fn check_writable(path: &Path) -> Result<()> {
    beside(path).map(drop).map_err(|cause| failure(path, &cause))
}

pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let written = beside(path).and_then(|(mut file, target)| {
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|error| error.error)
    });
    written.map_err(|cause| failure(path, &cause))
}
