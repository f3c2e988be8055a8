//! RoBERTa (Liu et al. 2019) and XLM-RoBERTa: BERT, with positions that count from after the padding token's id.

use super::{Blueprint, FileLayout, Names, Settings, bert};
use crate::error::Result;
use crate::nn::Transform;
use crate::tensor::Activation;

const FILES: FileLayout = FileLayout {
    names: &[NAMES, bert::NAMES],
    prefix: "roberta.",
    pooler: Some((bert::POOLER, &[("transform.", "classifier.dense."), ("output.", "classifier.out_proj.")])),
    ..FileLayout::PLAIN
};

const NAMES: Names = &[
    ("transform.", "lm_head.dense."),
    ("transform_norm.", "lm_head.layer_norm."),
    ("output.", "lm_head.decoder.|lm_head."),
];

pub fn read(settings: &Settings) -> Result<Blueprint> {
    let mut config = bert::config(settings)?;
    let padding_id: usize = settings.or("pad_token_id", 1)?;
    if padding_id >= config.max_positions - 1 {
        return Err(settings.refusal("pad_token_id", "which leaves no positions after it"));
    }
    config.max_positions -= padding_id + 1;
    config.extras.padding_id = Some(padding_id);
    // Its last layer has GELU, whatever `hidden_act` is.
    config.extras.transform = Some(Transform { function: Activation::ExactGelu, is_normed: true });
    Ok(Blueprint::new(config, settings.size(&["vocab_size"], 50_265)?, &FILES))
}
