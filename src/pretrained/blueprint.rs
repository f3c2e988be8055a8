//! What a family makes of a `config.json`.

use crate::nn::{Transform, TransformerConfig};
use crate::tokens::{Id, Labels, Template};

/// The start of a tensor's name here, and in the file. `N` is a layer's number. In the file's, `+` joins tensors that
/// are stacked, and `|` parts names to try in turn.
pub type Names = &'static [(&'static str, &'static str)];

#[derive(Clone)]
pub struct Blueprint {
    pub config: TransformerConfig,
    pub vocabulary: usize,
    pub template: Template,
    pub ends: Vec<Id>,
    pub opening: Option<Id>,
    pub files: &'static FileLayout,
    /// Names that go before the layout's: a classifier's head.
    pub head_names: Names,
    pub labels: Option<Labels>,
    /// Why it predicts nothing, if it does not.
    pub only_attention: Option<String>,
}

/// How a family's files hold its tensors.
pub struct FileLayout {
    /// The first that fits a tensor counts.
    pub names: &'static [Names],
    /// What transformers' classes have before the blocks' names, which an adapter's file must repeat.
    pub prefix: &'static str,
    /// Its blocks' matrices are [inputs, outputs].
    pub is_transposed: bool,
    /// Each head's rows of W_Q, W_K and W_V lie together.
    pub interleaves_qkv: bool,
    /// A norm's gain is 1 + what is stored.
    pub gains_start_at_one: bool,
    /// The layer between the first token's vector and a text's labels.
    pub pooler: Option<(Transform, Names)>,
}

impl FileLayout {
    pub const PLAIN: Self = Self {
        names: &[],
        prefix: "",
        is_transposed: false,
        interleaves_qkv: false,
        gains_start_at_one: false,
        pooler: None,
    };
}

impl Blueprint {
    /// A model that fills gaps.
    pub fn new(config: TransformerConfig, vocabulary: usize, files: &'static FileLayout) -> Self {
        let template = Template::MaskedLm { mask: None, separator: None };
        Self {
            config,
            vocabulary,
            template,
            ends: Vec::new(),
            opening: None,
            files,
            head_names: &[],
            labels: None,
            only_attention: None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
        self.head_names.iter().chain(self.files.names.iter().copied().flatten())
    }

    pub fn predicts_tokens(&self) -> bool {
        self.only_attention.is_none() && self.labels.is_none()
    }
}
