//! Interventions, and the ways to say which heads are meant.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::ShortOr;
use crate::error::{Result, require};
use crate::inspect::Measure;
use crate::nn::{HeadId, Site};

named! {
    InterventionKind {
        Mute = "mute", Uniform = "uniform", Hard = "hard", Temperature = "temperature", Force = "force",
        Patch = "patch", Mean = "mean", Window = "window",
    }
}

/// A head by what it does, since its number changes with the seed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, remote = "Self")]
#[schemars(rename = "HeadRole")]
pub struct HeadRole {
    pub most: Option<Measure>,
    pub least: Option<Measure>,
}

/// Left to itself, serde would read a list as the two fields in turn.
impl<'de> Deserialize<'de> for HeadRole {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct OnlyABlock;
        impl<'de> Visitor<'de> for OnlyABlock {
            type Value = HeadRole;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("one head's number, or a role such as {most: previous_token}")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<HeadRole, A::Error> {
                let message = "is a list, but takes one number, or a role such as {most: previous_token}";
                Err(de::Error::custom(format!("{message}; for several heads, give each its own entry")))
            }

            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<HeadRole, A::Error> {
                HeadRole::deserialize(de::value::MapAccessDeserializer::new(entries))
            }
        }
        reader.deserialize_any(OnlyABlock)
    }
}

/// Which heads are meant. A part left out means all.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selector {
    pub site: Option<Site>,
    pub layer: Option<usize>,
    pub head: Option<ShortOr<usize, HeadRole>>,
}

impl From<HeadId> for Selector {
    fn from(HeadId { attention, head }: HeadId) -> Self {
        Self { site: Some(attention.site), layer: Some(attention.layer), head: Some(ShortOr::Short(head)) }
    }
}

impl Selector {
    /// Whether it leaves every part out.
    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }

    pub fn number(&self) -> Option<usize> {
        if let Some(ShortOr::Short(number)) = self.head { Some(number) } else { None }
    }

    /// The role's measure, and whether the most of it is wanted.
    pub fn role(&self) -> Option<(Measure, bool)> {
        let Some(ShortOr::Full(role)) = &self.head else { return None };
        role.most.or(role.least).map(|measure| (measure, role.most.is_some()))
    }

    /// With its key, `most` or `least`.
    pub fn role_in_words(&self) -> Option<(&'static str, Measure)> {
        self.role().map(|(measure, most)| (if most { "most" } else { "least" }, measure))
    }

    pub fn check(&self) -> Result<()> {
        let Some(ShortOr::Full(role)) = &self.head else { return Ok(()) };
        require(role.most.is_some() != role.least.is_some(), "head", || "a role has either `most` or `least`".into())?;
        self.role().map_or(Ok(()), |(measure, _)| measure.require_of_heads().map_err(|error| error.under("head")))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Intervention {
    #[serde(rename = "do")]
    pub kind: InterventionKind,
    pub site: Option<Site>,
    pub layer: Option<usize>,
    /// A number, or a role such as `{most: previous_token}`.
    pub head: Option<ShortOr<usize, HeadRole>>,
    /// For `temperature`: scores are divided by it. For `window`: its width.
    pub value: Option<f32>,
    /// For `force`.
    pub query: Option<usize>,
    /// For `force`. For `window`: a key that stays in sight.
    pub key: Option<usize>,
    /// For `patch`: the input whose contexts are taken.
    #[serde(default, deserialize_with = "super::shorthand::some_text")]
    pub from: Option<String>,
    /// Applies to training too.
    #[serde(default)]
    pub training: bool,
}

impl Intervention {
    pub fn new(kind: InterventionKind, Selector { site, layer, head }: Selector) -> Self {
        Self { kind, site, layer, head, value: None, query: None, key: None, from: None, training: false }
    }

    pub fn selector(&self) -> Selector {
        Selector { site: self.site, layer: self.layer, head: self.head.clone() }
    }

    pub fn check(&self) -> Result<()> {
        let heats = self.kind == InterventionKind::Temperature;
        let forces = self.kind == InterventionKind::Force;
        require(!heats || self.value.is_some_and(|value| value >= 1e-6), "value", || {
            "`temperature` needs a `value` of 0.000001 or more".into()
        })?;
        let narrows = self.kind == InterventionKind::Window;
        require(!narrows || self.value.is_some_and(|value| value >= 1.0 && value.fract() == 0.0), "value", || {
            "`window` needs a `value` of 1 or more whole positions".into()
        })?;
        require(heats || narrows || self.value.is_none(), "value", || {
            "only `temperature` and `window` take a value".into()
        })?;
        for (key, position) in [("query", self.query), ("key", self.key.filter(|_| !narrows))] {
            require(position.is_some() == forces, key, || {
                "`force`, and only `force`, takes a `query` and a `key`".into()
            })?;
        }
        let patches = self.kind == InterventionKind::Patch;
        require(self.from.is_some() == patches, "from", || {
            "`patch`, and only `patch`, takes a text to patch `from`".into()
        })?;
        require(!self.training || !(patches || self.kind == InterventionKind::Mean), "training", || {
            format!("`{}` takes its numbers from one step's weights, so it cannot apply in training", self.kind)
        })?;
        require(!(self.training && narrows), "training", || "to train with a window, set `model.window`".into())?;
        self.selector().check()
    }

    /// As a scenario file would have it.
    pub fn to_yaml(&self) -> String {
        let number = |number: Option<usize>| number.map(|number| number.to_string());
        let selector = self.selector();
        let role = selector.role_in_words().map(|(end, measure)| format!("{{{end}: {measure}}}"));
        let keys = [
            ("do", Some(self.kind.to_string())),
            ("site", self.site.map(|site| site.to_string())),
            ("layer", number(self.layer)),
            ("head", number(selector.number()).or(role)),
            ("value", self.value.map(|value| value.to_string())),
            ("query", number(self.query)),
            ("key", number(self.key)),
            ("from", self.from.as_deref().map(|text| serde_json::Value::from(text).to_string())),
            ("training", self.training.then(|| "true".into())),
        ];
        let given: Vec<String> =
            keys.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))).collect();
        format!("{{{}}}", given.join(", "))
    }
}
