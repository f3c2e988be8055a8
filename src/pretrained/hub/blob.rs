//! One file's content in the cache. It gets its name only once all of it is there, and has the hub's hash.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

use super::PREFIX;
use super::request::{Described, Hub};
use super::retry::{Failure, patiently};
use crate::error::{Error, Result};
use crate::limits;

const PIECE: usize = 1 << 18;

pub fn failure(hub: &Hub, name: &str, cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("the download of {name} of {PREFIX}{} failed: {cause}", hub.model))
        .help(format!("try again; it goes on where it stopped. The cache is {}", super::cache().display()))
}

/// `report` hears how many of its bytes are there.
pub fn fetch(hub: &Hub, file: &Described, blob: &Path, report: &mut dyn FnMut(u64)) -> Result<()> {
    let failed = |cause: io::Error| failure(hub, &file.name, cause);
    if is_sound(blob, file).unwrap_or(false) {
        return Ok(());
    }
    let part = blob.with_file_name(format!("{}.incomplete", file.etag));
    // What an earlier download left may be damaged, and then one more try starts afresh.
    for _ in 0..1 + usize::from(part.exists()) {
        let mut most = length(&part);
        patiently(|| go_on(hub, file, &part, &mut most, report))?;
        if is_sound(&part, file).map_err(failed)? {
            return fs::rename(&part, blob).map_err(failed);
        }
        fs::remove_file(&part).map_err(failed)?;
    }
    Err(failure(hub, &file.name, "what came does not have the hash and the size that the hub gives for it"))
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |found| found.len())
}

/// From where `part` ends. `most` is the longest that it has been.
fn go_on(hub: &Hub, file: &Described, part: &Path, most: &mut u64, report: &mut dyn FnMut(u64)) -> Result<(), Failure> {
    let failed = |cause: io::Error| failure(hub, &file.name, cause);
    if part.exists() && file.size.is_some_and(|size| length(part) >= size) {
        return Ok(());
    }
    let (mut written, body) = hub.get(&file.name, length(part))?;
    let mut out = File::options()
        .create(true)
        .write(true)
        .append(written > 0)
        .truncate(written == 0)
        .open(part)
        .map_err(failed)?;
    let room = file.size.unwrap_or(limits::MEMORY_BYTES).saturating_add(1).saturating_sub(written);
    let mut body = body.into_reader().take(room);
    let mut piece = vec![0; PIECE];
    let cut = loop {
        match body.read(&mut piece) {
            Ok(0) if file.size.is_none_or(|size| written >= size) => return Ok(out.sync_all().map_err(failed)?),
            Ok(0) => break io::ErrorKind::UnexpectedEof.into(),
            Ok(count) => {
                out.write_all(&piece[..count]).map_err(failed)?;
                written += count as u64;
                report(written);
            }
            Err(cause) => break cause,
        }
    };
    let is_further = written > *most;
    *most = written.max(*most);
    Err(if is_further { Failure::Interrupted } else { Failure::Passing(failed(cut), None) })
}

/// The ETag of a large file is its SHA-256, and of a small one its name in git. Of any other only the size is known.
fn is_sound(path: &Path, file: &Described) -> io::Result<bool> {
    let mut content = File::open(path)?;
    let size = content.metadata()?.len();
    if file.size.map_or(size > limits::MEMORY_BYTES, |wanted| wanted != size) {
        return Ok(false);
    }
    let digits = Some(file.etag.len()).filter(|_| file.etag.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let (mut hash, opening) = match digits {
        Some(64) => (Context::new(&SHA256), String::new()),
        Some(40) => (Context::new(&SHA1_FOR_LEGACY_USE_ONLY), format!("blob {size}\0")),
        _ => return Ok(true),
    };
    hash.update(opening.as_bytes());
    let mut piece = vec![0; PIECE];
    while let count @ 1.. = content.read(&mut piece)? {
        hash.update(&piece[..count]);
    }
    let found: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(found.eq_ignore_ascii_case(&file.etag))
}
