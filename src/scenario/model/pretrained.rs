//! The keys of a pretrained model.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Result, require};
use crate::scenario::{IdleKey, ShortOr, within};

const MOST_RANK: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PretrainedSpec {
    /// `hf:OWNER/NAME`, perhaps with `@REVISION,REVISION…`; or a folder of a model or an adapter.
    pub from: String,
    /// Puts each input into the model's own chat template.
    pub chat: Option<ShortOr<bool, ChatSpec>>,
    /// Fine-tunes it on the task, with a low-rank adapter.
    pub lora: Option<ShortOr<bool, LoraSpec>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChatSpec {
    /// Default: the template's own, if it has one.
    pub system: Option<String>,
    /// What was said before the input: by the user, by the assistant, and so on.
    pub turns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoraSpec {
    /// Default: 8.
    pub rank: Option<usize>,
    /// B A is multiplied by alpha / rank. Default: twice the rank.
    pub alpha: Option<f64>,
    /// `attention` (the default), `feed_forward`, `all`, `query`, `key`, `value`, `output`, `gate`, `up`, `down`, or a
    /// layer's name in the model's files; or a list of them.
    pub on: Option<ShortOr<String, Vec<String>>>,
}

/// `true` is the block with nothing set.
fn switched_on<Block: Clone + Default>(key: Option<&ShortOr<bool, Block>>) -> Option<Block> {
    match key? {
        ShortOr::Short(is_on) => is_on.then(Block::default),
        ShortOr::Full(block) => Some(block.clone()),
    }
}

impl PretrainedSpec {
    pub fn chat(&self) -> Option<ChatSpec> {
        switched_on(self.chat.as_ref())
    }

    pub fn lora(&self) -> Option<LoraSpec> {
        switched_on(self.lora.as_ref())
    }

    pub(super) fn check(&self) -> Result<()> {
        require(!self.from.trim().is_empty(), "from", || "is empty".into())?;
        require(self.chat().is_none_or(|chat| chat.turns.len().is_multiple_of(2)), "chat.turns", || {
            "must come in pairs, the user's and then the assistant's: the input is the last turn".into()
        })?;
        let Some(LoraSpec { rank, alpha, on }) = self.lora() else { return Ok(()) };
        within("lora.rank", rank.unwrap_or(1), 1, MOST_RANK)?;
        require(alpha.is_none_or(|alpha| alpha > 0.0 && alpha < 1e6), "lora.alpha", || {
            "must be above 0 and below 1,000,000".into()
        })?;
        require(on.is_none_or(|on| !on.listed().is_empty()), "lora.on", || "names no layer".into())
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        let of_tokens = ["task.tokens", "task.lowercase", "task.vocabulary", "task.max_length"];
        let of_training =
            ["train", "weights", "task.valid", "task.valid_file"].into_iter().filter(|_| self.lora().is_none());
        let of_tokens = of_tokens.into_iter().map(|key| (key, "a pretrained model has its own tokens"));
        of_tokens.chain(of_training.map(|key| (key, "a pretrained model is not trained without `lora`"))).collect()
    }
}
