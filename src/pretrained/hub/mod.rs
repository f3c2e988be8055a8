//! Hugging Face's hub, and the cache that its own libraries share: `models--OWNER--NAME/{blobs,refs,snapshots}`.

mod blob;
mod download;
mod environment;
mod request;
mod retry;

use std::path::PathBuf;

pub use download::{Downloading, download};

use super::weights::{file_names, is_plain_name};
use super::{CONFIG, adapter, vocabulary_files};
use crate::error::{Error, Result};
use environment::{cache, offline_by};

pub const PREFIX: &str = "hf:";

/// `OWNER/NAME@REVISION` as its two parts.
pub fn split_revision(name: &str) -> (&str, &str) {
    name.split_once('@').unwrap_or((name, "main"))
}

/// `NAME@a,b` is `NAME@a` and `NAME@b`.
pub fn each_revision(name: &str) -> Vec<String> {
    let Some((model, revisions)) = name.split_once('@') else { return vec![name.into()] };
    revisions.split(',').map(|revision| format!("{model}@{}", revision.trim())).collect()
}

/// Its folder's name in the cache.
fn folder_name(name: &str) -> Result<String> {
    let (model, revision) = split_revision(name);
    if !revision.split('/').all(is_plain_name) {
        return Err(Error::new(format!("`{revision}` is no name of a revision"))
            .help("write it as hf:EleutherAI/pythia-70m@step1000"));
    }
    if !super::names::is_name_on_the_hub(model) {
        let advice =
            super::what_to_type(&format!("{PREFIX}{model}")).unwrap_or("write it as hf:openai-community/gpt2".into());
        return Err(Error::new(format!("`{PREFIX}{model}` is no name of a model")).help(advice));
    }
    Ok(format!("models--{}", model.replace('/', "--")))
}

/// The folder that holds all of a model's files.
pub fn cached(model: &str) -> Result<PathBuf> {
    let folder = cache().join(folder_name(model)?);
    let revision = split_revision(model).1;
    // A commit needs no ref.
    let commit = std::fs::read_to_string(folder.join("refs").join(revision)).unwrap_or(revision.into());
    let snapshot = folder.join("snapshots").join(commit.trim());
    let has = |name: &str| snapshot.join(name).is_file();
    let has_weights = file_names(&snapshot).is_ok_and(|weights| weights.iter().all(|name| has(name)));
    let is_a_model = has(CONFIG) && has_weights && vocabulary_files::names_in(&snapshot).is_some();
    if is_a_model || (has(adapter::CONFIG) && has(adapter::WEIGHTS)) {
        return Ok(snapshot);
    }
    let message = format!("{PREFIX}{model} has not been downloaded");
    if let Some(variable) = offline_by() {
        return Err(Error::new(format!("{message}, and {variable} is set")));
    }
    Err(Error::new(message).help(format!("`attnlab check {PREFIX}{model}` downloads it")).mended_by_downloading(model))
}
