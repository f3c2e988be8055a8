//! The `train` block, and interventions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Measure, Named, ShortOr, Site, below_one, idle, within};
use crate::error::{Error, Result, require};
use crate::limits;

named! { Optimizer { Adam = "adam", Adamw = "adamw", Sgd = "sgd" } }
named! { Schedule { Constant = "constant", Cosine = "cosine", InverseSqrt = "inverse_sqrt" } }

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrainSpec {
    pub steps: usize,
    pub batch: usize,
    pub optimizer: Optimizer,
    pub learning_rate: f64,
    pub betas: [f64; 2],
    pub epsilon: f64,
    pub momentum: f64,
    pub weight_decay: f64,
    /// Steps over which the rate rises from 0.
    pub warmup: usize,
    pub schedule: Schedule,
    /// The gradient's largest norm; 0 is off.
    pub clip: f64,
    pub label_smoothing: f32,
    /// False takes a file's examples in order.
    pub shuffle: bool,
    /// Default: about 20 times a run. 0 measures only the first and last step.
    pub eval_every: Option<usize>,
    /// Steps a second on screen; 0 is flat out. Default: a run lasts about 20 s.
    pub pace: Option<f64>,
}

impl Default for TrainSpec {
    fn default() -> Self {
        Self {
            steps: 600,
            batch: 32,
            optimizer: Optimizer::Adam,
            learning_rate: 0.003,
            betas: [0.9, 0.999],
            epsilon: 1e-8,
            momentum: 0.0,
            weight_decay: 0.0,
            warmup: 0,
            schedule: Schedule::Constant,
            clip: 1.0,
            label_smoothing: 0.0,
            shuffle: true,
            eval_every: None,
            pace: None,
        }
    }
}

impl TrainSpec {
    pub fn evaluates_at(&self, step: usize) -> bool {
        step == self.steps || step.is_multiple_of(self.eval_every.unwrap_or(self.steps.div_ceil(20)))
    }

    pub fn pace(&self) -> f64 {
        self.pace.unwrap_or((self.steps as f64 / 20.0).max(1.0))
    }

    pub(super) fn check(&self) -> Result<()> {
        within("steps", self.steps, 0, limits::STEPS)?;
        within("batch", self.batch, 1, usize::MAX)?;
        let amounts = [
            ("learning_rate", self.learning_rate),
            ("weight_decay", self.weight_decay),
            ("momentum", self.momentum),
            ("clip", self.clip),
            ("pace", self.pace()),
        ];
        for (key, value) in amounts {
            require(value >= 0.0, key, || format!("is {value}, and must be 0 or more"))?;
        }
        require(self.epsilon as f32 > 0.0, "epsilon", || format!("is {}, and must be above 0", self.epsilon))?;
        below_one("betas.0", self.betas[0])?;
        below_one("betas.1", self.betas[1])?;
        below_one("label_smoothing", self.label_smoothing.into())
    }

    pub(super) fn idle_keys(&self) -> Vec<(&'static str, &'static str)> {
        let sgd = self.optimizer == Optimizer::Sgd;
        idle([
            (sgd, "train.betas", "sgd does not use it"),
            (sgd, "train.epsilon", "sgd does not use it"),
            (!sgd, "train.momentum", "only sgd uses it"),
        ])
    }
}

named! {
    Action { Mute = "mute", Uniform = "uniform", Hard = "hard", Temperature = "temperature", Force = "force" }
}

/// A head by what it does, since its number changes with the seed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub most: Option<Measure>,
    pub least: Option<Measure>,
}

/// Which heads are meant. A part left out means all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector {
    pub site: Option<Site>,
    pub layer: Option<usize>,
    pub head: Option<ShortOr<usize, Role>>,
}

impl Selector {
    /// The role's measure, and whether the most of it is wanted.
    pub fn role(&self) -> Option<(Measure, bool)> {
        let Some(ShortOr::Full(role)) = &self.head else { return None };
        role.most.or(role.least).map(|measure| (measure, role.most.is_some()))
    }

    pub fn check(&self) -> Result<()> {
        let Some(ShortOr::Full(role)) = &self.head else { return Ok(()) };
        require(role.most.is_some() != role.least.is_some(), "head", || "a role has either `most` or `least`".into())?;
        match self.role() {
            Some((measure, _)) if !Measure::OF_HEADS.contains(&measure) => {
                Err(Error::at("head", format!("`{measure}` is no measure of a head"))
                    .suggest("", Measure::OF_HEADS.map(Named::name)))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let head = match (&self.head, self.role()) {
            (Some(ShortOr::Short(head)), _) => Some(format!("H{head}")),
            (_, role) => {
                role.map(|(measure, most)| format!("{} {}", if most { "most" } else { "least" }, measure.label()))
            }
        };
        let parts = [self.site.map(|site| site.to_string()), self.layer.map(|layer| format!("L{layer}")), head];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() { out.write_str("all heads") } else { out.write_str(&parts.join(" ")) }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Intervention {
    #[serde(rename = "do")]
    pub action: Action,
    pub site: Option<Site>,
    pub layer: Option<usize>,
    /// A number, or a role such as `{most: previous_token}`.
    pub head: Option<ShortOr<usize, Role>>,
    /// For `temperature`: scores are divided by it.
    pub value: Option<f32>,
    /// For `force`.
    pub query: Option<usize>,
    /// For `force`.
    pub key: Option<usize>,
    /// Applies to training too.
    #[serde(default)]
    pub training: bool,
}

impl Intervention {
    pub fn new(action: Action, Selector { site, layer, head }: Selector) -> Self {
        Self { action, site, layer, head, value: None, query: None, key: None, training: false }
    }

    pub fn selector(&self) -> Selector {
        Selector { site: self.site, layer: self.layer, head: self.head.clone() }
    }

    pub fn check(&self) -> Result<()> {
        let (heats, forces) = (self.action == Action::Temperature, self.action == Action::Force);
        require(!heats || self.value.is_some_and(|value| value >= 1e-6), "value", || {
            "`temperature` needs a `value` of 0.000001 or more".into()
        })?;
        require(heats || self.value.is_none(), "value", || "only `temperature` takes a value".into())?;
        for (key, position) in [("query", self.query), ("key", self.key)] {
            require(position.is_some() == forces, key, || {
                "`force`, and only `force`, takes a `query` and a `key`".into()
            })?;
        }
        self.selector().check()
    }

    /// As a scenario file would have it.
    pub fn to_yaml(&self) -> String {
        let head = match (&self.head, self.selector().role()) {
            (Some(ShortOr::Short(head)), _) => Some(head.to_string()),
            (_, role) => role.map(|(measure, most)| format!("{{{}: {measure}}}", if most { "most" } else { "least" })),
        };
        let number = |number: Option<usize>| number.map(|number| number.to_string());
        let keys = [
            ("do", Some(self.action.to_string())),
            ("site", self.site.map(|site| site.to_string())),
            ("layer", number(self.layer)),
            ("head", head),
            ("value", self.value.map(|value| value.to_string())),
            ("query", number(self.query)),
            ("key", number(self.key)),
            ("training", self.training.then(|| "true".into())),
        ];
        let given: Vec<String> =
            keys.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))).collect();
        format!("{{{}}}", given.join(", "))
    }
}

impl std::fmt::Display for Intervention {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.action)?;
        self.value.iter().try_for_each(|value| write!(out, " {value}"))?;
        self.query.zip(self.key).iter().try_for_each(|(query, key)| write!(out, " {query}→{key}"))?;
        write!(out, " {}", self.selector())
    }
}
