//! Writing a file so that a kill or a full disk leaves the old one whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("cannot write {}: {cause}", path.display()))
}

/// A new file beside the target, and the target with any link followed.
fn beside(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let existing = target.metadata().ok();
    if let Some(existing) = &existing
        && (!existing.is_file() || existing.permissions().readonly())
    {
        return Err(io::Error::other(if existing.is_file() {
            "it is read-only"
        } else {
            "it is not an ordinary file"
        }));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // An ordinary new file's permissions, not a temporary one's.
    let file =
        tempfile::Builder::new().prefix(".attnlab-").suffix(".part").make_in(folder, |path| File::create_new(path))?;
    existing.map(|existing| file.as_file().set_permissions(existing.permissions())).transpose()?;
    Ok((file, target))
}

/// `stem.ending` in the folder, with a number added if that is taken.
pub fn unused_name(folder: &Path, stem: &str, ending: &str) -> PathBuf {
    let name = |copy| if copy == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{copy}.{ending}") };
    (1..).map(|copy| folder.join(name(copy))).find(|path| !path.exists()).unwrap_or_default()
}

/// Finds out now what would otherwise fail after the work is done.
pub fn check_writable(path: &Path) -> Result<()> {
    beside(path).map(drop).map_err(|cause| failure(path, plain(cause)))
}

pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let written = beside(path).and_then(|(mut file, target)| {
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|error| error.error)
    });
    written.map_err(|cause| failure(path, plain(cause)))
}

/// Without the temporary file's name, which means nothing to the user.
fn plain(cause: io::Error) -> String {
    cause.to_string().split(" at path ").next().unwrap_or_default().into()
}
