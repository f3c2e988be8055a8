//! What a model predicts, which its config leaves to its weights: tokens, labels, or nothing.

use std::collections::BTreeMap;

use super::blueprint::{Blueprint, Names};
use super::settings::Settings;
use super::weights::WeightFiles;
use crate::error::{Error, Result};
use crate::tokens::{Classified, Labels, Template};

const ONE_LAYER: Names = &[("output.", "classifier.|score.")];

impl Blueprint {
    /// `class` is the name of transformers' class, if it is known.
    pub fn fit_to(&mut self, files: &WeightFiles, settings: &Settings, class: &str) -> Result<()> {
        let has_decoder = self.config.decoder_layers > 0;
        let Some(head) = files.any_of(&["score.", "classifier.", "classification_head.", "qa_outputs."]) else {
            self.fit_to_tokens(files);
            return Ok(());
        };
        let is_known = ["ForSequenceClassification", "ForTokenClassification"].iter().any(|kind| class.contains(kind));
        let is_classifier = (is_known || class.is_empty()) && !head.starts_with("qa_outputs");
        if has_decoder && (self.config.encoder_layers > 0 || !is_classifier) {
            let message = format!("the model is a classifier (`architectures` is [{class}], with the head `{head}`)");
            return Err(Error::new(message + ", which is not supported"));
        }
        if is_classifier {
            return self.fit_to_labels(files, settings, class);
        }
        self.keep_only_attention(format!("the head of {class} is not supported"));
        Ok(())
    }

    fn fit_to_tokens(&mut self, files: &WeightFiles) {
        let config = &self.config;
        let embedding = if config.encoder_layers > 0 { "source_embedding.weight" } else { "target_embedding.weight" };
        let has_output = files.has("output.weight", self);
        let has_decoder = config.decoder_layers == 0 || files.has("decoder.norm.weight", self);
        let has_transform = config.extras.transform.is_none() || files.has("transform.weight", self);
        let predicts = (config.tie_embeddings || has_output) && has_decoder && has_transform;
        self.config.tie_embeddings &= !(has_output && files.has(embedding, self));
        if !predicts {
            self.keep_only_attention("this model has no layer that predicts tokens".into());
        }
    }

    fn fit_to_labels(&mut self, files: &WeightFiles, settings: &Settings, class: &str) -> Result<()> {
        let is_decoder = self.config.decoder_layers > 0;
        let has_pooler = |(_, names): &(_, Names)| files.any_of(&[names[0].1]).is_some();
        let is_of_a_text = match class {
            "" if is_decoder => files.any_of(&["score.weight"]).is_some() && files.any_of(&["score.bias"]).is_none(),
            "" => self.files.pooler.as_ref().is_some_and(has_pooler),
            _ => class.contains("ForSequenceClassification"),
        };
        let pooler = self.files.pooler.filter(|_| is_of_a_text);
        self.head_names = pooler.map_or(ONE_LAYER, |(_, names)| names);
        let count = files.rows_of("output.weight", self)?;
        let problem = settings.or("problem_type", String::new())?;
        if count > 1 && ["multi_label_classification", "regression"].contains(&problem.as_str()) {
            self.keep_only_attention(format!("a classifier whose `problem_type` is {problem} is not supported"));
            return Ok(());
        }
        let labels = labels(settings, count)?;
        self.config.tie_embeddings = false;
        self.config.extras.transform = pooler.map(|(transform, _)| transform);
        self.config.extras.output_bias = Some(files.has("output.bias", self));
        self.config.extras.labels = Some(labels.names.len());
        self.labels = Some(labels);
        let of = match (is_of_a_text, is_decoder) {
            (false, _) => Classified::Each,
            (true, false) => Classified::First,
            (true, true) => Classified::Last { pad: settings.ids("pad_token_id", None, self.vocabulary).pop() },
        };
        self.template = Template::Labels { of, is_decoder, separator: None };
        Ok(())
    }

    /// The input is then only read, by the encoder if there is one. The output layer is never run.
    fn keep_only_attention(&mut self, why: String) {
        let config = &mut self.config;
        if config.encoder_layers > 0 {
            config.decoder_layers = 0;
        }
        config.tie_embeddings = true;
        config.extras.transform = None;
        config.extras.output_bias = Some(false);
        self.head_names = &[];
        self.template = Template::MaskedLm { mask: None, separator: None };
        self.only_attention = Some(why);
    }
}

/// An adapter may bring a head with another number of labels than its base names.
fn labels(settings: &Settings, count: usize) -> Result<Labels> {
    let mut named: BTreeMap<String, String> = settings.or("id2label", BTreeMap::new())?;
    if named.len() != count {
        named.clear();
    }
    let name = |id: usize| named.remove(&id.to_string()).unwrap_or_else(|| format!("LABEL_{id}"));
    let mut names: Vec<String> = (0..count).map(name).collect();
    if let [only] = &names[..] {
        names.insert(0, format!("not {only}"));
    }
    Ok(Labels { names, is_one_score: count == 1 })
}
