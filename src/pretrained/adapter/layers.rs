//! The layers that `lora.on` means.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::error::{Error, Result};
use crate::named::Named;
use crate::nn::{Adaptable, LayerPart, Tensors};
use crate::pretrained::blueprint::Blueprint;
use crate::pretrained::weights::WeightFiles;
use crate::scenario::LoraSpec;

const GROUPS: [&str; 3] = ["attention", "feed_forward", "all"];

/// A model with no adapter yet.
pub struct Base<'a> {
    pub blueprint: &'a Blueprint,
    pub files: &'a WeightFiles,
    pub tensors: &'a Tensors,
}

/// Each with its name in the files.
pub fn all<'a>(Base { blueprint, files, tensors }: &Base<'a>) -> Result<Vec<(&'a Adaptable, String)>> {
    tensors.adaptable.iter().map(|layer| Ok((layer, files.layer_name(layer.weight, tensors, blueprint)?))).collect()
}

fn is_meant(word: &str, part: LayerPart, name: &str) -> bool {
    match word {
        "all" | "all-linear" => true,
        "attention" => part.is_of_attention(),
        "feed_forward" => !part.is_of_attention(),
        _ if LayerPart::parse(word).is_ok() => word == part.name(),
        // As PEFT's `target_modules`.
        _ => name == word || name.ends_with(&format!(".{word}")),
    }
}

/// By their names here, with their names in the files.
pub fn chosen(spec: &LoraSpec, base: &Base) -> Result<BTreeMap<String, String>> {
    let words = spec.on.as_ref().map_or(vec![GROUPS[0].to_string()], |on| on.listed().to_vec());
    let layers = all(base)?;
    let parts = || layers.iter().flat_map(|(layer, name)| layer.parts.iter().map(move |part| (*part, name)));
    if let Some(word) = words.iter().find(|word| !parts().any(|(part, name)| is_meant(word, part, name))) {
        let own = parts().map(|(part, _)| part.name());
        let theirs = parts().filter_map(|(_, name)| name.rsplit('.').next());
        return Err(Error::at("on", format!("this model has no layer `{word}`"))
            .list(GROUPS.into_iter().chain(own).chain(theirs).unique()));
    }
    let mut chosen = BTreeMap::new();
    for (layer, name) in &layers {
        let meant = layer.parts.iter().filter(|part| words.iter().any(|word| is_meant(word, **part, name))).count();
        if meant > 0 && meant < layer.parts.len() {
            let error = Error::at("on", format!("in this model `query`, `key` and `value` are one layer, `{name}`"));
            return Err(error.help("name all three, or none"));
        }
        chosen.extend((meant > 0).then(|| (layer.name.clone(), name.clone())));
    }
    Ok(chosen)
}
