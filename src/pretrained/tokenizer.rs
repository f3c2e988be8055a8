//! A model's tokenizer, with what its other files say of the markers.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::saved::SavedModel;
use super::settings::Settings;
use super::{CHAT_TEMPLATE, CONFIG, GENERATION_CONFIG, TOKENIZER_CONFIG, vocabulary_files};
use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{PretrainedSpec, read_limited};
use crate::tokens::{Chat, Markers, PublishedTokenizer, Template, Tokenizer};

/// Errors carry their key under `model`.
pub fn read(folder: &Path, model: &SavedModel, spec: &PretrainedSpec, notices: &mut Vec<String>) -> Result<Tokenizer> {
    let of_files = |error: Error| error.under("from");
    let named = named_in(folder).map_err(of_files)?;
    let family = Settings::read(&model.base_folder.join(CONFIG))?.or("model_type", String::new())?;
    let (name, bytes) = vocabulary_files::as_json(folder, &named, &family).map_err(of_files)?;
    let mut published = PublishedTokenizer::read(&name, &bytes, model.blueprint.vocabulary).map_err(of_files)?;
    published.classes = model.blueprint.labels.clone();
    match (spec.chat(), chat_template(folder, &named)) {
        (Some(chat), template) => {
            let missing = || {
                Error::new(format!("{} has no chat template", spec.from))
                    .help("chat models often end in -Instruct or -it")
            };
            let special = named
                .keys()
                .filter(|key| key.ends_with("_token"))
                .filter_map(|key| Some((key.into(), named.token(key)?.into())));
            // A run that trains must read the same tokens when it is replayed.
            let fixed = spec.lora().and(chrono::NaiveDate::from_ymd_opt(2025, 1, 1));
            let now = fixed.map_or_else(|| chrono::Local::now().naive_local(), Into::into);
            let start = || {
                published.start_chat(Chat::new(
                    &template?.ok_or_else(missing)?,
                    special.collect(),
                    chat.system.as_deref(),
                    &chat.turns,
                    now,
                )?)
            };
            start().map_err(|error| error.under("chat"))?;
        }
        (None, Ok(Some(_))) if spec.chat.is_none() => {
            notices.push(
                "this model has a chat template, but reads bare text here: --chat, or `chat: true`, uses it".into(),
            );
        }
        (None, _) => {}
    }
    with_markers(published, &named, model, notices).map_err(of_files)
}

/// Its settings, and the names of its special tokens.
fn named_in(folder: &Path) -> Result<Settings> {
    let own = Settings::read_if_there(&folder.join(TOKENIZER_CONFIG))?;
    Ok(own.over(Settings::read_if_there(&folder.join("special_tokens_map.json")).unwrap_or_default()))
}

/// Its own file comes first. Of several in the config, the one called `default` is meant.
fn chat_template(folder: &Path, named: &Settings) -> Result<Option<String>> {
    let path = folder.join(CHAT_TEMPLATE);
    if path.is_file() {
        return crate::encoding::decode(CHAT_TEMPLATE, &read_limited(&path, limits::SCENARIO_BYTES)?).map(Some);
    }
    let own = named.or("chat_template", Value::Null)?;
    let listed = own.as_array().and_then(|all| all.iter().find(|one| one["name"] == "default"));
    Ok(listed.map_or(&own, |one| &one["template"]).as_str().map(String::from))
}

fn with_markers(
    published: PublishedTokenizer,
    named: &Settings,
    model: &SavedModel,
    notices: &mut Vec<String>,
) -> Result<Tokenizer> {
    let (blueprint, size) = (&model.blueprint, model.blueprint.vocabulary);
    let generation = Settings::read_if_there(&model.base_folder.join(GENERATION_CONFIG))?;
    notices.extend(unused_decoding(&generation).filter(|_| blueprint.predicts_tokens()));
    let special =
        |key: &str, usual: [&str; 2]| named.token(key).into_iter().chain(usual).find_map(|token| published.id(token));
    // RoBERTa has a table of segments, but reads both texts of a pair with its first row.
    let extras = &blueprint.config.extras;
    let separator = published.separator().filter(|_| extras.segments > Some(1) && extras.padding_id.is_none());
    let template = match blueprint.template {
        Template::MaskedLm { .. } => Template::MaskedLm {
            mask: special("mask_token", ["[MASK]", "<mask>"]).filter(|_| blueprint.predicts_tokens()),
            separator,
        },
        Template::Labels { of, is_decoder, .. } => {
            // Its answers are labels, so no token's id may end one.
            let template = Template::Labels { of, is_decoder, separator };
            return Ok(Tokenizer { codec: Arc::new(published), markers: Markers::default(), template });
        }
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
