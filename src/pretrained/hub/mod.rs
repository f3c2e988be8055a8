//! Hugging Face's hub, and the cache that its own libraries share: `models--OWNER--NAME/{blobs,refs,snapshots}`.

mod download;
mod request;

use std::path::PathBuf;

pub use download::{Downloading, download};

use super::weights::{file_names, is_plain_name};
use super::{CONFIG, TOKENIZER};
use crate::error::{Error, Result};

pub const PREFIX: &str = "hf:";

/// An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn folder_from(name: &str) -> Option<PathBuf> {
    let named = PathBuf::from(variable(name)?);
    Some(named.strip_prefix("~").map_or(named.clone(), |rest| user_folder().join(rest)))
}

fn user_folder() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

fn home() -> PathBuf {
    let caches = || folder_from("XDG_CACHE_HOME").unwrap_or_else(|| user_folder().join(".cache"));
    folder_from("HF_HOME").unwrap_or_else(|| caches().join("huggingface"))
}

fn cache() -> PathBuf {
    folder_from("HF_HUB_CACHE").or_else(|| folder_from("HUGGINGFACE_HUB_CACHE")).unwrap_or_else(|| home().join("hub"))
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

/// Its folder's name in the cache.
fn folder_name(model: &str) -> Result<String> {
    if model.split('/').count() > 2 || !model.split('/').all(is_plain_name) {
        return Err(
            Error::new(format!("`{PREFIX}{model}` is no name of a model")).help("write it as hf:openai-community/gpt2")
        );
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
    if is_offline() {
        return Err(Error::new(format!("{message}, and HF_HUB_OFFLINE is set")));
    }
    Err(Error::new(message).help(format!("`attnlab check {PREFIX}{model}` downloads it")).mended_by_downloading(model))
}
