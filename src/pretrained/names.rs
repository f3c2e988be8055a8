//! What people type for a model.

use std::path::Path;

use super::settings::Settings;
use super::weights::{INDEX, is_plain_name};
use super::{CONFIG, GENERATION_CONFIG, TOKENIZER, TOKENIZER_CONFIG, hub};
use crate::scenario::{ending, folder_of};

/// `hf:OWNER/NAME`, a folder that might hold a model, or the folder of one of a model's files.
pub fn model_named(what: &Path) -> Option<&Path> {
    let is_on_the_hub = what.to_str().is_some_and(|name| name.starts_with(hub::PREFIX));
    if is_on_the_hub || what.is_dir() { Some(what) } else { folder_of_its_file(what) }
}

pub fn folder_of_its_file(path: &Path) -> Option<&Path> {
    let name = path.file_name()?.to_str()?;
    let is_config = || {
        Settings::read(path).and_then(|settings| settings.get::<String>("model_type")).is_ok_and(|kind| kind.is_some())
    };
    let is_its_file = ending(path) == "safetensors"
        || [TOKENIZER, TOKENIZER_CONFIG, GENERATION_CONFIG, INDEX, "adapter_config.json", "pytorch_model.bin"]
            .contains(&name)
        || (name == CONFIG && is_config());
    (is_its_file && path.is_file()).then(|| folder_of(path))
}

/// For a page's address on the hub, or a name without `hf:`, where no such file exists.
pub fn what_to_type(typed: &str) -> Option<String> {
    let on_a_page = ["huggingface.co/", "hf.co/", "hf://"].into_iter().find_map(|site| Some(typed.split_once(site)?.1));
    let name = match on_a_page {
        Some(rest) => {
            let parts =
                rest.split(['/', '?', '#']).take(2).take_while(|part| !["", "tree", "blob", "resolve"].contains(part));
            parts.collect::<Vec<_>>().join("/")
        }
        None => {
            let (owner, name) = typed.split_once('/')?;
            (is_plain_name(owner) && is_plain_name(name) && !Path::new(owner).exists()).then(|| typed.into())?
        }
    };
    Some(format!("for the pretrained model on the hub, type {}{name}", hub::PREFIX))
}

/// `NAME` or `OWNER/NAME`.
pub fn is_name_on_the_hub(name: &str) -> bool {
    name.split('/').count() <= 2 && name.split('/').all(is_plain_name)
}
