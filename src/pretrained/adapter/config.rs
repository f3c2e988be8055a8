//! PEFT's `adapter_config.json`. A setting that changes the arithmetic is honoured, or refused by name.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::pretrained::names::is_name_on_the_hub;
use crate::pretrained::settings::Settings;
use crate::tokens::Template;

pub const CONFIG: &str = "adapter_config.json";
pub const WEIGHTS: &str = "adapter_model.safetensors";

/// Those that are read here, or only say how it was made and which layers its file has.
const UNDERSTOOD: [&str; 28] = [
    "peft_type",
    "peft_version",
    "auto_mapping",
    "base_model_name_or_path",
    "revision",
    "task_type",
    "inference_mode",
    "r",
    "lora_alpha",
    "use_rslora",
    "lora_dropout",
    "fan_in_fan_out",
    "bias",
    "init_lora_weights",
    "modules_to_save",
    "target_modules",
    "exclude_modules",
    "layers_to_transform",
    "layers_pattern",
    "megatron_core",
    "qalora_group_size",
    "runtime_config",
    "eva_config",
    "ensure_weight_tying",
    "enable_lora",
    "merge_weights",
    "loftq_config",
    "corda_config",
];

#[derive(Clone, PartialEq)]
pub struct AdapterConfig {
    /// A folder, or `OWNER/NAME` with any `@REVISION`.
    pub base: String,
    pub rank: usize,
    pub alpha: f64,
    /// rsLoRA divides by √r.
    is_rank_stabilised: bool,
    task: Option<String>,
}

impl AdapterConfig {
    pub fn new(base: String, rank: usize, alpha: f64, template: Template) -> Self {
        // PEFT's tasks of labels expect a trained head in the file. Here the base's own stays.
        let task = match template {
            Template::Continuation => Some("CAUSAL_LM".into()),
            Template::Translation { .. } => Some("SEQ_2_SEQ_LM".into()),
            _ => None,
        };
        Self { base, rank, alpha, is_rank_stabilised: false, task }
    }

    pub fn read(settings: &Settings) -> Result<Self> {
        if settings.or("peft_type", String::new())? != "LORA" {
            return Err(settings.refusal("peft_type", "which is not supported").help("only LORA is read"));
        }
        settings.only("bias", "none".to_string())?;
        // PiSSA and its like change the base too.
        let start = settings.or("init_lora_weights", Value::Null)?;
        if start.as_str().is_some_and(|start| !["gaussian", "eva", "orthogonal"].contains(&start)) {
            return Err(settings.refusal("init_lora_weights", "which is not supported"));
        }
        for key in settings.keys().filter(|key| !UNDERSTOOD.contains(key)) {
            if ![Value::Null, json!(false), json!({}), json!([])].contains(&settings.or(key, Value::Null)?) {
                return Err(settings.refusal(key, "which is not supported"));
            }
        }
        let revision = settings.get::<String>("revision")?.map(|revision| format!("@{revision}")).unwrap_or_default();
        let name = settings.or("base_model_name_or_path", String::new())?;
        Ok(Self {
            base: if is_name_on_the_hub(&name) { name + &revision } else { name },
            rank: settings.size(&["r"], 8)?,
            alpha: settings.positive("lora_alpha", 8.0)?,
            is_rank_stabilised: settings.or("use_rslora", false)?,
            task: settings.get("task_type")?,
        })
    }

    pub fn scale(&self) -> f64 {
        self.alpha / if self.is_rank_stabilised { (self.rank as f64).sqrt() } else { self.rank as f64 }
    }

    /// The end of the name of the class that it was made for, where that may not be its base's.
    pub fn class(&self) -> Option<&'static str> {
        match self.task.as_deref()? {
            "SEQ_CLS" => Some("ForSequenceClassification"),
            "TOKEN_CLS" => Some("ForTokenClassification"),
            _ => None,
        }
    }

    /// None for a base on the hub. A relative path is tried from here, from the adapter's folder, and from those above it.
    pub fn base_folder(&self, adapter: &Path) -> Result<Option<PathBuf>> {
        let starts = std::iter::once(Path::new("")).chain(adapter.ancestors().take(3));
        let found =
            starts.map(|start| start.join(&self.base)).find(|folder| folder.join(crate::pretrained::CONFIG).is_file());
        if found.is_some() || is_name_on_the_hub(self.base.split('@').next().unwrap_or_default()) {
            return Ok(found);
        }
        let error = Error::new(format!(
            "the adapter in {} is for the model `{}`, which is not there",
            adapter.display(),
            self.base
        ));
        Err(error.help(format!(
            "set `base_model_name_or_path` in its {CONFIG} to the model's folder, or to its name on the hub"
        )))
    }

    pub fn text(&self, layers: Vec<&str>, is_transposed: bool) -> String {
        let on_the_hub = self.base.split_once('@').filter(|(name, _)| is_name_on_the_hub(name));
        let (name, revision) = on_the_hub.map_or((self.base.as_str(), None), |(name, revision)| (name, Some(revision)));
        let settings = json!({
            "peft_type": "LORA",
            "task_type": self.task,
            "base_model_name_or_path": name,
            "revision": revision,
            "r": self.rank,
            "lora_alpha": if self.alpha.fract() == 0.0 { json!(self.alpha as u64) } else { json!(self.alpha) },
            "use_rslora": self.is_rank_stabilised,
            "lora_dropout": 0.0,
            "bias": "none",
            "fan_in_fan_out": is_transposed,
            "target_modules": layers,
            "inference_mode": true,
        });
        format!("{settings:#}\n")
    }
}
