//! LoRA adapters: which layers one is on, and PEFT's folder of one, read and written.

mod config;
mod layers;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

pub use config::{AdapterConfig, CONFIG, WEIGHTS};
pub use layers::Base;

use super::weights::{WeightFiles, interleaved_rows};
use crate::error::{Error, Result};
use crate::nn::{Lora, Tensor, Tensors};
use crate::scenario::LoraSpec;
use crate::tensor::Matrix;

const USUAL_RANK: usize = 8;
/// Whole layers that an adapter's file may bring beside its own matrices.
const HEADS: [&str; 6] = ["classifier.", "pre_classifier.", "pooler.", "score.", "lm_head.", "embed_out."];

/// A tensor's name, shape and numbers.
pub type Array = (String, Vec<usize>, Vec<f32>);

#[derive(Clone)]
pub struct Adapter {
    pub config: AdapterConfig,
    /// Each adapted layer's name here, and in the base's files.
    layers: BTreeMap<String, String>,
    /// A tensor of its file that is outside the blocks, and so cannot be trained on and written again.
    pub head: Option<String>,
    prefix: &'static str,
    is_transposed: bool,
    /// d_k, where a file has each head's rows of W_Q, W_K and W_V together.
    interleaving: Option<usize>,
}

impl Adapter {
    fn on(base: &Base, config: AdapterConfig, layers: BTreeMap<String, String>) -> Self {
        let files = base.blueprint.files;
        let interleaving = files.interleaves_qkv.then(|| base.blueprint.config.d_k());
        Self { config, layers, head: None, prefix: files.prefix, is_transposed: files.is_transposed, interleaving }
    }

    /// `name` is what its file will call the base.
    pub fn new(spec: &LoraSpec, base: &Base, name: String) -> Result<Self> {
        let rank = spec.rank.unwrap_or(USUAL_RANK);
        let config = AdapterConfig::new(name, rank, spec.alpha.unwrap_or(2.0 * rank as f64), base.blueprint.template);
        Ok(Self::on(base, config, layers::chosen(spec, base)?))
    }

    /// It is on the layers that its file has matrices for.
    pub fn of_file(config: AdapterConfig, file: &WeightFiles, base: &Base, folder: &Path) -> Result<Self> {
        let known: BTreeMap<String, String> =
            layers::all(base)?.into_iter().map(|(layer, theirs)| (theirs, layer.name.clone())).collect();
        let mut adapter = Self::on(base, config, BTreeMap::new());
        for name in file.names().sorted() {
            let layer = [".lora_A.weight", ".lora_B.weight"].iter().find_map(|ending| name.strip_suffix(ending));
            let own = layer.and_then(|layer| known.get_key_value(layer));
            if own.is_none() && (name.contains("lora_") || !HEADS.iter().any(|head| name.starts_with(head))) {
                let error = Error::new(format!(
                    "the adapter in {} has the tensor `{name}`, which is not supported",
                    folder.display()
                ));
                return Err(error
                    .help("only the blocks' linear layers can be adapted: merge it with peft's `merge_and_unload()`"));
            }
            if own.is_none_or(|(_, own)| !own.contains(".layers.")) {
                adapter.head = Some(name.clone());
            }
            adapter.layers.extend(own.map(|(theirs, own)| (own.clone(), theirs.clone())));
        }
        if adapter.layers.is_empty() {
            return Err(Error::new(format!("the adapter in {} has no LoRA matrices", folder.display())));
        }
        Ok(adapter)
    }

    /// Refuses to go on training it as another adapter than it is.
    pub fn check_is(&self, spec: &LoraSpec, base: &Base) -> Result<()> {
        if let Some(head) = &self.head {
            let error = Error::new(format!("the adapter also changes `{head}`, so it cannot be trained further here"));
            return Err(error.help("merge it with peft's `merge_and_unload()`, and fine-tune that model"));
        }
        let differs = [
            ("rank", spec.rank.is_some_and(|rank| rank != self.config.rank)),
            ("alpha", spec.alpha.is_some_and(|alpha| alpha != self.config.alpha)),
            ("on", spec.on.is_some() && layers::chosen(spec, base)? != self.layers),
        ];
        match differs.into_iter().find(|(_, differs)| *differs) {
            Some((key, _)) => Err(Error::at(key, "is not that of the adapter that `from` names").help("leave it out")),
            None => Ok(()),
        }
    }

    pub fn lora(&self) -> Lora {
        Lora {
            rank: self.config.rank,
            scale: self.config.scale() as f32,
            layers: self.layers.keys().cloned().collect(),
        }
    }

    /// Its file's numbers, as the model's learned weights.
    pub fn read(&self, file: &WeightFiles, tensors: &Tensors) -> Result<Matrix> {
        let mut weights = tensors.zeros();
        for tensor in &tensors.list {
            let numbers = file.numbers(&self.name_of(tensor), &tensor.shape)?;
            let rows = weights.data_mut()[tensor.param.range()].chunks_mut(tensor.param.cols);
            for (row, theirs) in rows.zip(self.rows_of(tensor)) {
                row.copy_from_slice(&numbers[theirs * row.len()..][..row.len()]);
            }
        }
        Ok(weights)
    }

    /// The other way round.
    pub fn arrays(&self, tensors: &Tensors, weights: &[f32]) -> Vec<Array> {
        let array = |tensor: &Tensor| {
            let rows = weights[tensor.param.range()].chunks(tensor.param.cols).zip(self.rows_of(tensor));
            let numbers = rows.sorted_by_key(|(_, theirs)| *theirs).flat_map(|(row, _)| row).copied().collect();
            (format!("base_model.model.{}{}", self.prefix, self.name_of(tensor)), tensor.shape.clone(), numbers)
        };
        tensors.list.iter().map(array).collect()
    }

    pub fn config_text(&self) -> String {
        self.config.text(self.layers.values().map(String::as_str).collect(), self.is_transposed)
    }

    fn name_of(&self, tensor: &Tensor) -> String {
        let (layer, ending) = tensor.name.split_once(".lora_").expect("only an adapter is learned");
        format!("{}.lora_{ending}", self.layers[layer])
    }

    /// Where each of its rows lies in the file.
    fn rows_of(&self, tensor: &Tensor) -> Vec<usize> {
        match self.interleaving.filter(|_| tensor.name.contains("in_proj.lora_B")) {
            Some(d_k) => interleaved_rows(tensor.param.rows, d_k).collect(),
            None => (0..tensor.param.rows).collect(),
        }
    }
}
