//! What a file's first bytes say that it is, whatever its name.

use std::borrow::Cow;
use std::io::Read;

use crate::error::{Error, Result};
use crate::limits::{DATA_BYTES, MIB};

const GZIP: &[u8] = b"\x1F\x8B";
const ZIP: &[u8] = b"PK\x03\x04";
const PARQUET: &[u8] = b"PAR1";

/// Bytes that are not in gzip stay as they are.
pub fn gunzipped<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    if !bytes.starts_with(GZIP) {
        return Ok(bytes.into());
    }
    let mut unpacked = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(bytes).take(DATA_BYTES as u64 + 1).read_to_end(&mut unpacked);
    read.map_err(|cause| Error::new(format!("{name} is a damaged gzip file: {cause}")).help("fetch it again"))?;
    if unpacked.len() > DATA_BYTES { Err(too_large(name)) } else { Ok(unpacked.into()) }
}

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP)
}

pub fn refuse_parquet(name: &str, bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(PARQUET) && bytes.ends_with(PARQUET) {
        let error = Error::new(format!("{name} is a Parquet file, which is not read"));
        return Err(error.help("export JSON Lines; in pandas, `to_json(path, orient=\"records\", lines=True)`"));
    }
    Ok(())
}

pub fn too_large(name: &str) -> Error {
    Error::new(format!("{name} unpacks to more than the limit, {} MiB", DATA_BYTES / MIB))
}
