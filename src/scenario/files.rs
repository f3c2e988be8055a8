//! The files that a scenario names. What is read is kept, so that a saved run can hold it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ReadingKeys, Rows};
use crate::error::{Error, Result};
use crate::limits::MIB;
use crate::text::composed;

/// When a file was last written, and its length.
pub type FileStamp = (std::time::SystemTime, u64);

/// Files that are too many to keep in memory: in a folder, or in a saved run.
pub trait Shelf: Send + Sync {
    fn read(&self, name: &str, limit: usize) -> Result<Vec<u8>>;

    /// None for a file that cannot change.
    fn stamp(&self, _name: &str) -> Option<FileStamp> {
        None
    }
}

/// A recording's files.
#[derive(Clone)]
pub struct Shelved {
    pub shelf: Arc<dyn Shelf>,
    /// The one to read first.
    pub main: String,
}

impl Shelved {
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.shelf.read(name, crate::limits::RECORDED_BYTES)
    }
}

#[derive(Clone, Default)]
pub struct Files {
    /// Where paths start. None for a saved run, which reads nothing from disk.
    folder: Option<PathBuf>,
    /// By the name that the scenario gives.
    pub kept: BTreeMap<String, Arc<Vec<u8>>>,
    /// Each data file as it was read.
    pub rows: Vec<(ReadingKeys, Arc<Rows>)>,
    /// Where each folder of a pretrained model was found. Its files are never kept.
    pub models: BTreeMap<String, PathBuf>,
    pub recordings: BTreeMap<String, Shelved>,
}

impl Files {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    pub fn bundled(kept: BTreeMap<String, Arc<Vec<u8>>>) -> Self {
        Self { kept, ..Self::default() }
    }

    /// Whether this is one of the files that were read, or has the same bytes. A saved run no longer knows where they
    /// were, so their names are tried from here and from `beside`.
    pub fn came_from(&self, path: &Path, beside: &Path) -> bool {
        let folders = self.folder.as_deref().map_or(vec![Path::new(""), beside], |folder| vec![folder]);
        self.kept.iter().any(|(name, bytes)| {
            folders.iter().any(|folder| is_same_file(&in_any_form(&folder.join(name)), path)) || holds(path, bytes)
        })
    }

    pub fn model_folder(&mut self, name: &str) -> PathBuf {
        let path = in_any_form(&self.folder.clone().unwrap_or_default().join(name));
        self.models.entry(name.into()).or_insert_with(|| std::path::absolute(&path).unwrap_or(path)).clone()
    }

    pub fn recording(&mut self, name: &str, find: impl FnOnce(&Path) -> Result<Shelved>) -> Result<Shelved> {
        if !self.recordings.contains_key(name) {
            let found = find(&in_any_form(&self.path_of(name)?))?;
            self.recordings.insert(name.into(), found);
        }
        Ok(self.recordings[name].clone())
    }

    fn path_of(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.as_ref().ok_or_else(|| Error::new(format!("the saved run does not hold {name}")))?;
        Ok(folder.join(name))
    }

    /// Reads them only the first time.
    pub fn rows(
        &mut self,
        keys: ReadingKeys,
        read: impl FnOnce(&ReadingKeys, &mut Self) -> Result<Rows>,
    ) -> Result<Arc<Rows>> {
        if let Some((_, rows)) = self.rows.iter().find(|(known, _)| *known == keys) {
            return Ok(rows.clone());
        }
        let rows = Arc::new(read(&keys, self)?);
        self.rows.push((keys, rows.clone()));
        Ok(rows)
    }

    pub fn read(&mut self, name: &str, limit: usize) -> Result<Arc<Vec<u8>>> {
        if let Some(bytes) = self.kept.get(name) {
            return Ok(bytes.clone());
        }
        let bytes = Arc::new(read_limited(&self.path_of(name)?, limit)?);
        self.kept.insert(name.into(), bytes.clone());
        Ok(bytes)
    }
}

/// A name's accents may be composed or apart, as macOS writes them. Both look alike, so either finds the other.
pub fn in_any_form(path: &Path) -> PathBuf {
    let is_lost = !path.as_os_str().is_ascii() && path.symlink_metadata().is_err();
    let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| is_lost) else { return path.into() };
    let folder = in_any_form(folder);
    let form = |name: &std::ffi::OsStr| composed(name.to_string_lossy().into_owned());
    let entries = std::fs::read_dir(folder_of(&folder.join(name))).into_iter().flatten().flatten();
    let found = entries.map(|entry| entry.file_name()).find(|other| form(other) == form(name));
    folder.join(found.as_deref().unwrap_or(name))
}

/// A whole file, unless it is longer than `limit`.
pub fn read_limited(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let too_long =
        |size: String| Error::new(format!("{} is {size}, and the limit is {} MiB", path.display(), limit / MIB));
    let unreadable = |cause: std::io::Error| {
        let error = Error::new(format!("cannot read {}: {cause}", path.display()));
        match cause.kind() {
            std::io::ErrorKind::NotFound => {
                error.suggest(&path.file_name().unwrap_or_default().to_string_lossy(), neighbours(path))
            }
            _ => error,
        }
    };
    let file = std::fs::File::open(in_any_form(path)).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit as u64 {
        return Err(too_long(format!("{:.1} MiB ({size} bytes)", size as f64 / MIB as f64)));
    }
    // A pipe or a device tells no size.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limit { Err(too_long("longer than that".into())) } else { Ok(bytes) }
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && std::fs::read(path).is_ok_and(|found| found == bytes)
}

/// In lower case, without the dot.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Files beside `path` whose names are nearly the same.
fn neighbours(path: &Path) -> Vec<String> {
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = std::fs::read_dir(folder_of(path)).into_iter().flatten().flatten().take(2000);
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| strsim::normalized_damerau_levenshtein(name, &wanted) > 0.7).collect()
}
