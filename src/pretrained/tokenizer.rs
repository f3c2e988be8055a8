//! A model's tokenizer, with what its other files say of the markers.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::blueprint::Blueprint;
use super::settings::Settings;
use super::{GENERATION_CONFIG, JSON_BYTES, TOKENIZER_CONFIG};
use crate::error::Result;
use crate::scenario::read_limited;
use crate::tokens::{Markers, PublishedTokenizer, Template, Tokenizer};

pub fn read(path: &Path, blueprint: &Blueprint, model_folder: &Path, notices: &mut Vec<String>) -> Result<Tokenizer> {
    let size = blueprint.vocabulary;
    let published = PublishedTokenizer::read(&path.display().to_string(), &read_limited(path, JSON_BYTES)?, size)?;
    let named = Settings::read_if_there(&path.with_file_name(TOKENIZER_CONFIG))?;
    let generation = Settings::read_if_there(&model_folder.join(GENERATION_CONFIG))?;
    notices.extend(unused_decoding(&generation).filter(|_| blueprint.predicts_tokens()));

    let special = |key: &str, usual: [&str; 2]| {
        let own = named.or(key, Value::Null).unwrap_or_default();
        own.as_str().or(own["content"].as_str()).into_iter().chain(usual).find_map(|token| published.id(token))
    };
    let template = match blueprint.template {
        Template::MaskedLm { .. } => Template::MaskedLm {
            mask: special("mask_token", ["[MASK]", "<mask>"]).filter(|_| blueprint.predicts_tokens()),
            separator: published.separator().filter(|_| blueprint.config.extras.segments > Some(1)),
        },
        Template::Translation { start } => Template::Translation {
            start: generation.ids("decoder_start_token_id", Some(start), size).pop().unwrap_or(start),
        },
        other => other,
    };
    // GPT-2 names its end marker as its unknown one too, but has a token for every byte.
    let unknown = ["[UNK]", "<unk>"].into_iter().find_map(|token| published.id(token));
    let own_ends = generation.ids("eos_token_id", None, size);
    let ends = if own_ends.is_empty() { blueprint.ends.clone() } else { own_ends };
    // T5's targets close with the config's marker, whatever else ends an answer.
    let end = if matches!(template, Template::Translation { .. }) { blueprint.ends.first() } else { ends.first() };
    // With no `pad` or `start` here, every token can be generated, as it can in transformers.
    let markers = Markers { end: end.copied(), other_ends: ends, unknown, ..Markers::default() };
    Ok(Tokenizer { codec: Arc::new(published), markers, template })
}

/// How tokens are chosen is the user's to say. The notice names what the model's authors would have had.
fn unused_decoding(generation: &Settings) -> Option<String> {
    let neutral = json!({
        "do_sample": false, "num_beams": 1, "repetition_penalty": 1, "no_repeat_ngram_size": 0, "min_length": 0,
        "min_new_tokens": 0, "suppress_tokens": [], "begin_suppress_tokens": [], "bad_words_ids": [],
        "forced_bos_token_id": null, "forced_eos_token_id": null, "sequence_bias": [],
    });
    let is_set = |(key, neutral): &(&String, &Value)| {
        let value = generation.get::<Value>(key).ok().flatten();
        value.is_some_and(|value| {
            value != **neutral && value.as_f64().is_none_or(|number| Some(number) != neutral.as_f64())
        })
    };
    let keys: Vec<String> = neutral.as_object()?.iter().filter(is_set).map(|(key, _)| format!("`{key}`")).collect();
    let keys = Some(keys.join(", ")).filter(|keys| !keys.is_empty())?;
    Some(format!("{GENERATION_CONFIG} sets {keys}, which is not used: generating is greedy unless you ask otherwise"))
}
