//! A saved run's zip. Nothing in it is trusted: every size is bounded and every entry checked.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use super::migrations::Migration;
use super::{FORMAT, MANIFEST, MANIFEST_BYTES, Manifest};
use crate::error::{Error, Result};
use crate::limits::{self, MIB};

pub struct ArchiveReader {
    pub name: String,
    zip: ZipArchive<BufReader<File>>,
    checksums: BTreeMap<String, u32>,
    /// How many more bytes may be unpacked.
    room: usize,
    pub migration: Migration,
}

pub fn damaged(name: &str, cause: impl Display) -> Error {
    Error::new(format!("{name} is not a whole saved run: {cause}"))
        .help("it may have been cut short or altered; copy or save it again")
}

impl ArchiveReader {
    pub fn open(path: &Path) -> Result<(Self, Manifest)> {
        Self::of(path, File::open(path))
    }

    /// For one that stays open. Windows would not let the run be saved over it, so there a copy is read.
    pub fn open_to_keep(path: &Path) -> Result<Self> {
        let copy = |mut file| tempfile::tempfile().and_then(|mut copy| io::copy(&mut file, &mut copy).map(|_| copy));
        let file = File::open(path);
        Ok(Self::of(path, if cfg!(windows) { file.and_then(copy) } else { file })?.0)
    }

    fn of(path: &Path, file: io::Result<File>) -> Result<(Self, Manifest)> {
        let name = path.display().to_string();
        let file = file.map_err(|cause| Error::new(format!("cannot read {name}: {cause}")))?;
        let size = file.metadata().map_or(0, |found| found.len());
        if size > limits::RUN_BYTES as u64 {
            return Err(Error::new(format!(
                "{name} is {} MiB, and the limit for a saved run is {} MiB",
                size / MIB as u64,
                limits::RUN_BYTES / MIB
            )));
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| damaged(&name, cause))?;
        let mut archive =
            Self { name, zip, checksums: BTreeMap::new(), room: limits::RUN_BYTES, migration: Migration::None };
        let bytes = archive.unpack(MANIFEST, MANIFEST_BYTES)?;
        #[derive(serde::Deserialize)]
        struct Versioned {
            format: u64,
        }
        let Versioned { format } = serde_json::from_slice(&bytes).map_err(|cause| damaged(&archive.name, cause))?;
        if format > FORMAT {
            return Err(Error::new(format!(
                "{} has format {format} and needs a newer attnlab; this one reads up to format {FORMAT}",
                archive.name
            )));
        }
        let manifest: Manifest;
        (archive.migration, manifest) = Migration::of(format, &bytes).map_err(|cause| damaged(&archive.name, cause))?;
        archive.checksums = manifest.checksums.clone();
        Ok((archive, manifest))
    }

    pub fn check(&self, holds: bool, cause: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(damaged(&self.name, cause)) }
    }

    fn unpack(&mut self, entry: &str, limit: usize) -> Result<Vec<u8>> {
        let name = &self.name;
        let limit = limit.min(self.room);
        let file = self.zip.by_name(entry).map_err(|cause| damaged(name, format!("{entry}: {cause}")))?;
        let size = file.size();
        let mut bytes = Vec::new();
        if size > limit as u64 {
            return Err(Error::new(format!(
                "{name} is too large: {entry} unpacks to {size} bytes, and the limit is {limit}"
            )));
        }
        // One byte past the stated size reaches the end, where the zip's checksum is tested.
        file.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(name, format!("{entry}: {cause}")))?;
        self.check(bytes.len() as u64 == size, &format!("{entry} is not the size that it says"))?;
        self.room -= bytes.len();
        Ok(bytes)
    }

    pub fn read(&mut self, entry: &str, limit: usize) -> Result<Vec<u8>> {
        let bytes = self.unpack(entry, limit)?;
        self.check(self.checksums.get(entry) == Some(&crc32fast::hash(&bytes)), &format!("{entry} has been altered"))?;
        Ok(bytes)
    }

    /// For an entry that is not kept, and so takes no room.
    pub fn read_again(&mut self, entry: &str, limit: usize) -> Result<Vec<u8>> {
        self.room = limit;
        self.read(entry, limit)
    }
}
