//! Fetching one commit of a model into the cache. What would be refused anyway is refused before its weights are fetched.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::request::{Described, Hub};
use super::{PREFIX, blob, cache, cached, folder_name};
use crate::error::{Error, Result};
use crate::pretrained::settings::Settings;
use crate::pretrained::weights::{INDEX, ONE_FILE, check_size, file_names, no_safetensors};
use crate::pretrained::{ADAPTER, CONFIG, GENERATION_CONFIG, TOKENIZER, TOKENIZER_CONFIG, families, refuse_adapter};

/// Fetched if the model has them. Without them, transformers would load it offline as another model, or not at all.
const COMPANIONS: [&str; 5] =
    [GENERATION_CONFIG, TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"];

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
    let (fetcher, config) = Fetcher::at_latest_commit(model)?;
    if fetcher.describe(ADAPTER)?.is_some() {
        return Err(refuse_adapter(&name));
    }
    fetcher.fetch(&config, &mut |_| {})?;
    families::read(&Settings::read(&fetcher.snapshot().join(CONFIG))?.called(&format!("the {CONFIG} of {name}")))
        .map_err(|error| error.remark("so it is not downloaded"))?;

    let size = |files: &[Described]| files.iter().filter_map(|file| file.size).fold(0, u64::saturating_add);
    let weights = fetcher.weights(&name)?;
    check_size(&name, size(&weights))?;
    // The weights come last: once they are there, the model counts as downloaded.
    let mut files = vec![fetcher.required(TOKENIZER)?];
    for companion in COMPANIONS {
        files.extend(fetcher.describe(companion)?);
    }
    files.extend(weights);
    let total = size(&files);
    for (index, file) in files.iter().enumerate() {
        let before = size(&files[..index]);
        report(Downloading { done: before, total });
        fetcher.fetch(file, &mut |bytes| report(Downloading { done: before.saturating_add(bytes), total }))?;
    }
    fetcher.name_the_commit().map_err(|cause| blob::failure(&fetcher.hub, "refs/main", cause))?;
    cached(model).map(drop)
}

impl Fetcher {
    /// With its config. From here on files are asked for by that commit, unless the hub serves only its branches.
    fn at_latest_commit(model: &str) -> Result<(Self, Described)> {
        let own = folder_name(model)?;
        let mut hub = Hub::new(model);
        let config = hub.describe(CONFIG, &[])?.expect("no status means that it is absent");
        let branch = std::mem::replace(&mut hub.revision, config.commit.clone());
        if hub.describe(CONFIG, &[400, 403, 404])?.is_none() {
            hub.revision = branch;
        }
        let commit = config.commit.clone();
        Ok((Self { hub, folder: cache().join(&own), locks: cache().join(".locks").join(own), commit }, config))
    }

    fn snapshot(&self) -> PathBuf {
        self.folder.join("snapshots").join(&self.commit)
    }

    /// None if the model has no such file.
    fn describe(&self, name: &str) -> Result<Option<Described>> {
        let file = self.hub.describe(name, &[404])?;
        if file.as_ref().is_some_and(|file| file.commit != self.commit) {
            return Err(blob::failure(&self.hub, name, "the model moved on to another commit meanwhile"));
        }
        Ok(file)
    }

    fn required(&self, name: &str) -> Result<Described> {
        self.describe(name)?.ok_or_else(|| Error::new(format!("{PREFIX}{} has no {name}", self.hub.model)))
    }

    fn weights(&self, name: &str) -> Result<Vec<Described>> {
        if let Some(whole) = self.describe(ONE_FILE)? {
            return Ok(vec![whole]);
        }
        self.fetch(&self.describe(INDEX)?.ok_or_else(|| no_safetensors(name))?, &mut |_| {})?;
        file_names(&self.snapshot())?.iter().map(|shard| self.required(shard)).collect()
    }

    fn fetch(&self, file: &Described, report: &mut dyn FnMut(u64)) -> Result<()> {
        let failure = |cause: io::Error| blob::failure(&self.hub, &file.name, cause);
        let blobs = self.folder.join("blobs");
        for folder in [&blobs, &self.snapshot(), &self.locks] {
            fs::create_dir_all(folder).map_err(failure)?;
        }
        // The same lock as huggingface_hub takes, so that two downloads never write to one file.
        let lock = File::create(self.locks.join(format!("{}.lock", file.etag))).map_err(failure)?;
        lock.lock().map_err(failure)?;
        let blob = blobs.join(&file.etag);
        blob::fetch(&self.hub, file, &blob, report)?;
        link(&blob, &self.snapshot().join(&file.name)).map_err(failure)
    }

    /// In one step, since another program may be reading it.
    fn name_the_commit(&self) -> io::Result<()> {
        let refs = self.folder.join("refs");
        let new = self.locks.join(format!("main.{}", std::process::id()));
        fs::create_dir_all(&refs)?;
        fs::write(&new, &self.commit)?;
        fs::rename(new, refs.join("main"))
    }
}

/// Windows lets few users make symbolic links, so there the link is a hard one. A disk with neither gets the blob itself.
fn link(blob: &Path, name: &Path) -> io::Result<()> {
    // A commit's files never change, and Windows would not remove one that another run has mapped.
    if name.metadata().is_ok_and(|linked| cfg!(windows) && blob.metadata().is_ok_and(|own| own.len() == linked.len()))
        || crate::scenario::is_same_file(blob, name)
    {
        return Ok(());
    }
    _ = fs::remove_file(name);
    #[cfg(unix)]
    if std::os::unix::fs::symlink(Path::new("../../blobs").join(blob.file_name().unwrap_or_default()), name).is_ok() {
        return Ok(());
    }
    fs::hard_link(blob, name).or_else(|_| fs::rename(blob, name))
}
