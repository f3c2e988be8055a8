//! Fetching a model into the cache. What would be refused anyway is refused before its weights are fetched.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::request::{Described, Hub};
use super::{PREFIX, cache, cached, folder_name};
use crate::error::{Error, Result};
use crate::limits;
use crate::pretrained::settings::Settings;
use crate::pretrained::weights::{INDEX, ONE_FILE, check_size, file_names, no_safetensors};
use crate::pretrained::{CONFIG, TOKENIZER, families};

/// In bytes.
#[derive(Clone, Copy)]
pub struct Downloading {
    pub done: u64,
    pub total: u64,
}

struct Fetcher {
    hub: Hub,
    folder: PathBuf,
    locks: PathBuf,
    commit: String,
}

/// `model` is OWNER/NAME. `report` hears first when the size is known.
pub fn download(model: &str, mut report: impl FnMut(Downloading)) -> Result<()> {
    let name = format!("{PREFIX}{model}");
    let hub = Hub::new(model);
    let config = hub.describe(CONFIG)?.ok_or_else(|| {
        Error::new(format!("{name} was not found, or has no {CONFIG}")).help("check its name, which is OWNER/NAME")
    })?;
    let commit = config.commit.clone().unwrap_or("main".into());
    let own = folder_name(model)?;
    let fetcher = Fetcher { hub, folder: cache().join(&own), locks: cache().join(".locks").join(own), commit };
    fetcher.fetch(&config, &mut |_| {})?;
    families::read(&Settings::read(&fetcher.snapshot().join(CONFIG))?)
        .map_err(|error| error.remark(&format!("so {name} is not downloaded")))?;

    let mut files = fetcher.weights(&name)?;
    check_size(&name, files.iter().filter_map(|file| file.size).fold(0, u64::saturating_add))?;
    files.insert(0, fetcher.required(TOKENIZER)?);
    let mut progress =
        Downloading { done: 0, total: files.iter().filter_map(|file| file.size).fold(0, u64::saturating_add) };
    report(progress);
    for file in &files {
        fetcher.fetch(file, &mut |bytes| {
            progress.done += bytes;
            report(progress);
        })?;
    }
    let refs = fetcher.folder.join("refs");
    fs::create_dir_all(&refs)
        .and_then(|()| fs::write(refs.join("main"), &fetcher.commit))
        .map_err(|cause| fetcher.failure("refs/main", &cause))?;
    cached(model).map(drop)
}

impl Fetcher {
    fn snapshot(&self) -> PathBuf {
        self.folder.join("snapshots").join(&self.commit)
    }

    fn failure(&self, name: &str, cause: &io::Error) -> Error {
        let error = Error::failure(format!("the download of {name} of {PREFIX}{} failed: {cause}", self.hub.model));
        error.help(format!("nothing of it is kept; try again. The cache is {}", cache().display()))
    }

    fn required(&self, name: &str) -> Result<Described> {
        self.hub.describe(name)?.ok_or_else(|| Error::new(format!("{PREFIX}{} has no {name}", self.hub.model)))
    }

    fn weights(&self, name: &str) -> Result<Vec<Described>> {
        if let Some(whole) = self.hub.describe(ONE_FILE)? {
            return Ok(vec![whole]);
        }
        self.fetch(&self.hub.describe(INDEX)?.ok_or_else(|| no_safetensors(name))?, &mut |_| {})?;
        file_names(&self.snapshot())?.iter().map(|shard| self.required(shard)).collect()
    }

    /// A file gets its name only once all of it is there. `count` hears of each piece.
    fn fetch(&self, file: &Described, count: &mut dyn FnMut(u64)) -> Result<()> {
        let failure = |cause: io::Error| self.failure(&file.name, &cause);
        let etag = file.etag.clone().unwrap_or_else(|| format!("{}-{}", self.commit, file.name));
        let blob = self.folder.join("blobs").join(&etag);
        for folder in [&self.folder.join("blobs"), &self.snapshot(), &self.locks] {
            fs::create_dir_all(folder).map_err(failure)?;
        }
        // The same lock as huggingface_hub takes, so that two downloads never write to one file.
        let lock = File::create(self.locks.join(format!("{etag}.lock"))).map_err(failure)?;
        lock.lock().map_err(failure)?;
        match blob
            .metadata()
            .ok()
            .map(|found| found.len())
            .filter(|size| file.size.is_none_or(|wanted| wanted == *size))
        {
            Some(size) => count(size),
            None => {
                let part = blob.with_file_name(format!("{etag}.incomplete"));
                let body = self.hub.get(&file.name)?.into_reader();
                let copied = copy(body, &part, file.size, count).and_then(|()| fs::rename(&part, &blob));
                copied.inspect_err(|_| _ = fs::remove_file(&part)).map_err(failure)?;
            }
        }
        link(&blob, &self.snapshot().join(&file.name)).map_err(failure)
    }
}

fn copy(body: impl Read, path: &Path, size: Option<u64>, count: &mut dyn FnMut(u64)) -> io::Result<()> {
    let mut body = body.take(size.unwrap_or(limits::MEMORY_BYTES).saturating_add(1));
    let mut file = File::create(path)?;
    let mut piece = vec![0; 1 << 18];
    let mut written = 0;
    while let length @ 1.. = body.read(&mut piece)? {
        file.write_all(&piece[..length])?;
        written += length as u64;
        count(length as u64);
    }
    if size.map_or(written > limits::MEMORY_BYTES, |size| size != written) {
        return Err(io::Error::other(format!("{written} bytes came, which is not its size")));
    }
    file.sync_all()
}

/// Windows lets few users make symbolic links, so there the link is a hard one.
fn link(blob: &Path, name: &Path) -> io::Result<()> {
    _ = fs::remove_file(name);
    #[cfg(unix)]
    if std::os::unix::fs::symlink(Path::new("../../blobs").join(blob.file_name().unwrap_or_default()), name).is_ok() {
        return Ok(());
    }
    fs::hard_link(blob, name)
}
