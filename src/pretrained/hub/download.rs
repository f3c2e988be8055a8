//! Fetching one commit of a model into the cache. What would be refused anyway is refused before its weights are fetched.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::request::{Described, Hub};
use super::{PREFIX, blob, cache, cached, folder_name, split_revision};
use crate::error::{Error, Result};
use crate::pretrained::adapter::{self, AdapterConfig};
use crate::pretrained::settings::Settings;
use crate::pretrained::weights::{INDEX, ONE_FILE, check_size, file_names, no_safetensors};
use crate::pretrained::{
    CHAT_TEMPLATE, CONFIG, GENERATION_CONFIG, TOKENIZER, TOKENIZER_CONFIG, families, vocabulary_files,
};

/// Fetched if the model has them. Without them, transformers would load it offline as another model, or not at all.
const COMPANIONS: [&str; 5] =
    [GENERATION_CONFIG, TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json", CHAT_TEMPLATE];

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

/// `model` is OWNER/NAME, with any @REVISION. `report` hears first when the size is known.
pub fn download(model: &str, mut report: impl FnMut(Downloading)) -> Result<()> {
    let name = format!("{PREFIX}{model}");
    let (fetcher, config) = Fetcher::at_latest_commit(model)?;
    let adapter = if config.name == adapter::CONFIG { None } else { fetcher.describe(adapter::CONFIG)? };
    let mut weights = Vec::new();
    for config in [&config].into_iter().chain(&adapter) {
        fetcher.fetch(config, &mut |_| {})?;
        let settings =
            Settings::read(&fetcher.snapshot().join(&config.name))?.called(&format!("the {} of {name}", config.name));
        let is_adapter = config.name == adapter::CONFIG;
        let read =
            if is_adapter { AdapterConfig::read(&settings).map(drop) } else { families::read(&settings).map(drop) };
        read.map_err(|error| error.remark("so it is not downloaded"))?;
        weights.splice(
            ..0,
            if is_adapter {
                vec![fetcher.required(adapter::WEIGHTS)?]
            } else {
                fetcher.weights(&name, adapter.is_some())?
            },
        );
    }
    let size = |files: &[Described]| files.iter().filter_map(|file| file.size).fold(0, u64::saturating_add);
    check_size(&name, size(&weights))?;

    // The weights come last: once they are there, the model counts as downloaded.
    let mut files = fetcher.vocabulary()?;
    if files.is_empty() && config.name == CONFIG && adapter.is_none() {
        return Err(Error::new(format!("{name} has no {TOKENIZER}, vocab.txt, or vocab.json with merges.txt")));
    }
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
    let revision = split_revision(model).1;
    fetcher
        .name_the_commit(revision)
        .map_err(|cause| blob::failure(&fetcher.hub, &format!("refs/{revision}"), cause))?;
    cached(model).map(drop)
}

impl Fetcher {
    /// With its config. From here on files are asked for by that commit, unless the hub serves only its branches.
    fn at_latest_commit(model: &str) -> Result<(Self, Described)> {
        let own = folder_name(model)?;
        let (model, revision) = split_revision(model);
        let mut hub = Hub::new(model);
        hub.revision = revision.replace('/', "%2F");
        let config = match hub.describe(CONFIG, &[404])? {
            Some(config) => config,
            // Asked again, the hub says why it has neither.
            None => hub
                .describe(adapter::CONFIG, &[404])?
                .map_or_else(|| hub.describe(CONFIG, &[]), |own| Ok(Some(own)))?
                .expect("no status means that it is absent"),
        };
        let branch = std::mem::replace(&mut hub.revision, config.commit.clone());
        if hub.describe(&config.name, &[400, 403, 404])?.is_none() {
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

    /// The files of the first form of tokenizer that it has.
    fn vocabulary(&self) -> Result<Vec<Described>> {
        for names in vocabulary_files::FORMS {
            if let Some(files) = names.iter().map(|name| self.describe(name)).collect::<Result<Option<_>>>()? {
                return Ok(files);
            }
        }
        Ok(Vec::new())
    }

    /// An adapter may have its base's config beside it, and none of its weights.
    fn weights(&self, name: &str, has_adapter: bool) -> Result<Vec<Described>> {
        if let Some(whole) = self.describe(ONE_FILE)? {
            return Ok(vec![whole]);
        }
        let Some(index) = self.describe(INDEX)? else {
            return if has_adapter { Ok(Vec::new()) } else { Err(no_safetensors(name)) };
        };
        self.fetch(&index, &mut |_| {})?;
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
    fn name_the_commit(&self, revision: &str) -> io::Result<()> {
        if revision == self.commit {
            return Ok(());
        }
        let named = self.folder.join("refs").join(revision);
        let new = self.locks.join(format!("ref.{}", std::process::id()));
        named.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&new, &self.commit)?;
        fs::rename(new, named)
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
