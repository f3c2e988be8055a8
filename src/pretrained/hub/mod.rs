//! Hugging Face's hub, and the cache that its own libraries share: `models--OWNER--NAME/{blobs,refs,snapshots}`.

mod blob;
mod download;
mod environment;
mod request;
mod retry;

use std::path::PathBuf;

pub use download::{Downloading, download};

use super::weights::{file_names, is_plain_name};
use super::{CONFIG, TOKENIZER};
use crate::error::{Error, Result};
use environment::{cache, offline_by};

pub const PREFIX: &str = "hf:";

/// Its folder's name in the cache.
fn folder_name(model: &str) -> Result<String> {
    if model.split('/').count() > 2 || !model.split('/').all(is_plain_name) {
        let advice =
            super::what_to_type(&format!("{PREFIX}{model}")).unwrap_or("write it as hf:openai-community/gpt2".into());
        return Err(Error::new(format!("`{PREFIX}{model}` is no name of a model")).help(advice));
    }
    Ok(format!("models--{}", model.replace('/', "--")))
}

/// The folder that holds all of a model's files.
pub fn cached(model: &str) -> Result<PathBuf> {
    let folder = cache().join(folder_name(model)?);
    let commit = std::fs::read_to_string(folder.join("refs/main")).unwrap_or_default();
    let snapshot = folder.join("snapshots").join(commit.trim());
    let is_whole = |weights: Vec<String>| {
        weights.iter().map(String::as_str).chain([CONFIG, TOKENIZER]).all(|name| snapshot.join(name).is_file())
    };
    if file_names(&snapshot).is_ok_and(is_whole) {
        return Ok(snapshot);
    }
    let message = format!("{PREFIX}{model} has not been downloaded");
    if let Some(variable) = offline_by() {
        return Err(Error::new(format!("{message}, and {variable} is set")));
    }
    Err(Error::new(message).help(format!("`attnlab check {PREFIX}{model}` downloads it")).mended_by_downloading(model))
}
