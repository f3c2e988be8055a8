//! From a file's bytes to its text. Its first bytes tell what it is, not its name.

use std::io::Read;

use super::workbook;
use crate::error::{Error, Result};
use crate::limits::{DATA_BYTES, MIB};
use crate::text;

const GZIP: &[u8] = b"\x1F\x8B";
const ZIP: &[u8] = b"PK\x03\x04";
const PARQUET: &[u8] = b"PAR1";

pub enum Unpacked {
    Text(String),
    Sheet(String),
}

pub fn unpack(name: &str, bytes: &[u8]) -> Result<Unpacked> {
    let gunzipped = bytes.starts_with(GZIP).then(|| gunzip(name, bytes)).transpose()?;
    let bytes = gunzipped.as_deref().unwrap_or(bytes);
    if bytes.starts_with(PARQUET) && bytes.ends_with(PARQUET) {
        let error = Error::new(format!("{name} is a Parquet file, which is not read"));
        return Err(error.help("export JSON Lines; in pandas, `to_json(path, orient=\"records\", lines=True)`"));
    }
    if bytes.starts_with(ZIP) {
        return workbook::first_sheet(name, bytes).map(Unpacked::Sheet);
    }
    text::decode(name, bytes).map(Unpacked::Text)
}

fn gunzip(name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut unpacked = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(bytes).take(DATA_BYTES as u64 + 1).read_to_end(&mut unpacked);
    read.map_err(|cause| Error::new(format!("{name} is a damaged gzip file: {cause}")).help("fetch it again"))?;
    if unpacked.len() > DATA_BYTES { Err(too_large(name)) } else { Ok(unpacked) }
}

pub fn too_large(name: &str) -> Error {
    Error::new(format!("{name} unpacks to more than the limit, {} MiB", DATA_BYTES / MIB))
}
