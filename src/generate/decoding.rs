//! The settings that say how a token is chosen: a scenario's `generate` block, and the flags of the same names.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Result, require};
use crate::limits;
use crate::text::grouped;

/// Vaswani et al. 2017, section 6.1.
const LENGTH_PENALTY: f64 = 0.6;

/// With nothing set it is greedy: always the likeliest token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Decoding {
    /// Keeps this many answers going, and gives the best
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    pub beam: Option<usize>,
    /// How much a beam favours longer answers; 0 is not at all. Default: 0.6
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    pub length_penalty: Option<f64>,
    /// Samples, with the logits divided by this; 0 is greedy
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    /// Samples from this many likeliest tokens
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    pub top_k: Option<usize>,
    /// Samples from the fewest likeliest tokens that hold this share
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub top_p: Option<f64>,
    /// Samples this many answers for each input
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub samples: Option<usize>,
    /// For sampling. Default: 0
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// The most tokens in an answer, with its closing marker
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_tokens: Option<usize>,
}

impl Decoding {
    pub fn beam(&self) -> usize {
        self.beam.unwrap_or(1)
    }

    pub fn temperature(&self) -> f64 {
        self.temperature.unwrap_or(1.0)
    }

    pub fn is_sampling(&self) -> bool {
        self.sampling_key().is_some() && self.temperature() > 0.0
    }

    /// Whether any key says how to choose.
    pub fn names_a_method(&self) -> bool {
        self.beam.is_some() || self.sampling_key().is_some()
    }

    fn sampling_key(&self) -> Option<&'static str> {
        let given = [
            self.temperature.map(|_| "temperature"),
            self.top_k.map(|_| "top_k"),
            self.top_p.map(|_| "top_p"),
            self.samples.map(|_| "samples"),
        ];
        given.into_iter().flatten().next()
    }

    /// What a beam ranks finished answers by. Wu et al. 2016, equation 14: log p / ((5 + length) / 6)^α.
    pub fn score(&self, log_probability: f64, length: usize) -> f64 {
        log_probability / ((5 + length) as f64 / 6.0).powf(self.length_penalty.unwrap_or(LENGTH_PENALTY))
    }

    /// These settings, and the others where these are silent. A beam puts the others' sampling aside, and sampling
    /// their beam.
    pub fn over(self, others: Self) -> Self {
        let sampling = if self.beam.is_some() { Self::default() } else { others };
        Self {
            beam: self.beam.or(others.beam.filter(|_| self.sampling_key().is_none())),
            length_penalty: self.length_penalty.or(others.length_penalty),
            temperature: self.temperature.or(sampling.temperature),
            top_k: self.top_k.or(sampling.top_k),
            top_p: self.top_p.or(sampling.top_p),
            samples: self.samples.or(sampling.samples),
            seed: self.seed.or(others.seed),
            max_tokens: self.max_tokens.or(others.max_tokens),
        }
    }

    pub fn check(&self) -> Result<()> {
        let counts =
            [("beam", self.beam), ("top_k", self.top_k), ("samples", self.samples), ("max_tokens", self.max_tokens)];
        for (key, count) in counts {
            let count = count.unwrap_or(1);
            require(count >= 1, key, || "is 0, and must be at least 1".into())?;
            require(count <= limits::GENERATED, key, || {
                format!("is {count}, and the limit is {}", grouped(limits::GENERATED))
            })?;
        }
        let temperature = self.temperature();
        require((0.0..f64::INFINITY).contains(&temperature), "temperature", || {
            format!("is {temperature}, and must be a number from 0 up")
        })?;
        let share = self.top_p.unwrap_or(1.0);
        require(share > 0.0 && share <= 1.0, "top_p", || format!("is {share}, and must be above 0 and at most 1"))?;
        let penalty = self.length_penalty.unwrap_or(LENGTH_PENALTY);
        require((0.0..=10.0).contains(&penalty), "length_penalty", || {
            format!("is {penalty}, and must be from 0 to 10")
        })?;
        let clash = self.sampling_key().filter(|_| self.beam() > 1 && self.is_sampling());
        require(clash.is_none(), clash.unwrap_or_default(), || "is for sampling, which cannot go with a beam".into())
    }

    /// The keys that are set but would change nothing, each with the reason.
    pub fn idle_keys(&self) -> Vec<(&'static str, &'static str)> {
        let penalty = self.length_penalty.filter(|_| self.beam() == 1);
        let seed = self.seed.filter(|_| !self.is_sampling());
        let idle =
            [penalty.map(|_| ("length_penalty", "there is no beam")), seed.map(|_| ("seed", "nothing is sampled"))];
        idle.into_iter().flatten().collect()
    }

    /// In a few words.
    pub fn summary(&self) -> String {
        if !self.is_sampling() {
            let penalty = self.length_penalty.map_or(String::new(), |penalty| format!(", length penalty {penalty}"));
            return if self.beam() > 1 { format!("beam of {}{penalty}", self.beam()) } else { "greedy".into() };
        }
        let mut words = format!("sampled at temperature {}", self.temperature());
        words.extend(self.top_k.map(|count| format!(", top-k {count}")));
        words.extend(self.top_p.map(|share| format!(", top-p {share}")));
        words
    }
}
