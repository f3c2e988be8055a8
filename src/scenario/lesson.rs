//! The `lesson` block: slides, questions and claims.

use crate::generate::Decoding;
use schemars::JsonSchema;
use serde::Deserialize;

use super::shorthand::some_text;
use super::{
    Axis, BoxName, Cells, HeadRole, Intervention, Numbers, PanelName, PartName, Picture, Selector, ShortOr, ViewName,
    WordOr, Zoom,
};
use crate::error::{Result, require};
use crate::inspect::{Measure, Phase};
use crate::nn::{Role, Site};

named! { End { End = "end" } }
named! { Top { Top = "top" } }
named! { Hidden {
    Model = "model", Formula = "formula", Weights = "weights", Softmax = "softmax", Shares = "shares",
    Context = "context", AnswerKey = "answer_key", Muted = "muted", Shapes = "shapes", LaterSteps = "later_steps",
} }
named! {
    /// `before` asks for a prediction; `after` shows the evidence first.
    When { Before = "before", After = "after" }
}
named! {
    /// The examples without an `<unk>`, or with one.
    Subset { Known = "known", Unknown = "unknown" }
}

/// A state of the explorer, and what to say about it. The state is kept from the slide before, unless set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Slide {
    pub title: String,
    /// `${name}` is a live figure: a claim's name, a measure, or `variant.measure`. `[[term]]` is in the glossary.
    pub say: String,
    pub step: Option<WordOr<End, usize>>,
    pub view: Option<ViewName>,
    /// How the view draws its subject. Setting `view` goes back to that view's first.
    pub picture: Option<Picture>,
    /// The selected one.
    pub variant: Option<String>,
    /// The ones shown.
    pub variants: Option<Vec<String>>,
    #[serde(deserialize_with = "some_text")]
    pub input: Option<String>,
    #[serde(deserialize_with = "some_text")]
    pub target: Option<String>,
    pub pad_to: Option<usize>,
    /// That row of the step's batch, with its padding.
    pub example: Option<usize>,
    /// The grids show the model generating on its own, without teacher forcing.
    pub on_its_own: Option<bool>,
    /// How the answers on screen are generated, over the scenario's own block.
    pub generate: Option<Decoding>,
    /// In the Generate and Why views: the token being chosen or explained, counted from 0.
    pub position: Option<WordOr<End, usize>>,
    /// In the Why view: the answer whose logit is subtracted. An empty one, or a new `input`, drops it.
    #[serde(deserialize_with = "some_text")]
    pub against: Option<String>,
    /// In the Why view: another input of as many tokens. A new `input` drops it.
    #[serde(deserialize_with = "some_text")]
    pub patch_from: Option<String>,
    /// In the Why view: `output`, or heads as in `query:9.9,9.6`.
    pub paths_to: Option<String>,
    /// Orders the heads, or colours their overview.
    pub sort: Option<Measure>,
    /// Leaves the first token and the markers out of the grids and of `weight` claims, for this slide alone.
    pub without_markers: bool,
    /// Weighs them by the length of each value, for this slide alone.
    pub by_value: bool,
    /// Shows whole words in place of subwords, for this slide alone.
    pub whole_words: bool,
    pub focus: Option<Focus>,
    pub zoom: Option<Zoom>,
    pub cells: Option<Cells>,
    pub phase: Option<Phase>,
    pub chart: Option<Chart>,
    /// Charts steps on a log axis.
    pub log_steps: Option<bool>,
    /// A log axis for a loss. Default: true.
    pub log_axis: Option<bool>,
    /// In `arrows`: what the two numbers of a value stand for.
    pub value_axes: Option<[String; 2]>,
    /// The only ones shown. Setting `view` goes back to all.
    pub panels: Option<Vec<PanelName>>,
    /// What this slide is about. The rest of the picture dims.
    pub point: Option<Pointer>,
    /// For this slide alone, and its claims.
    pub interventions: Vec<Intervention>,
    pub ask: Option<Question>,
    /// Hidden until the question is answered.
    pub hide: Vec<Hidden>,
    /// Hidden after the answer too, because it would give a later slide's away.
    pub keep_hidden: Vec<Hidden>,
    pub claims: Vec<Claim>,
    /// A line for the recap that ends the lesson.
    pub recap: String,
}

/// Everything named here stays lit. With a `panel` too, the rest is looked for within it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pointer {
    pub panel: Option<PanelName>,
    /// A head that is named by its role is the slide's `focus`.
    pub heads: Vec<Selector>,
    pub rows: Option<Numbers>,
    pub columns: Option<Numbers>,
    /// Each is `[row, column]`.
    pub cells: Vec<[usize; 2]>,
    pub boxes: Vec<BoxName>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Focus {
    pub site: Option<Site>,
    pub layer: Option<usize>,
    pub head: Option<ShortOr<usize, HeadRole>>,
    pub query: Option<usize>,
    /// `top` is the row's heaviest, as it is when left out.
    pub key: Option<WordOr<Top, usize>>,
    /// With `dimension`: one number of the query, the key or the value.
    pub vector: Option<Role>,
    pub dimension: Option<usize>,
}

impl Slide {
    pub fn types_an_input(&self) -> bool {
        self.input.is_some() || self.target.is_some() || self.pad_to.is_some()
    }
}

impl Focus {
    /// None follows the row's heaviest.
    pub fn fixed_key(&self) -> Option<usize> {
        self.key.and_then(WordOr::value)
    }

    pub fn selector(&self) -> Selector {
        Selector { site: self.site, layer: self.layer, head: self.head.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Chart {
    pub measure: Measure,
    pub by: Axis,
}

impl Chart {
    pub fn by_step(measure: Measure) -> Self {
        Self { measure, by: Axis::Step }
    }

    pub fn by_length(measure: Measure) -> Self {
        Self { measure, by: Axis::Length }
    }

    /// The one to show beside it: `headline` by length, or else the loss.
    pub fn companion(self, headline: Measure) -> Self {
        if self.by == Axis::Step { Self::by_length(headline) } else { Self::default() }
    }

    pub fn check(self) -> Result<()> {
        let Self { measure, by } = self;
        let known = match by {
            Axis::Step => measure.on_validation().is_evaluated() || measure.is_of_steps(),
            Axis::Length => measure.is_evaluated(),
            Axis::TargetLength => measure.is_evaluated() && !measure.is_of_heads(),
        };
        require(known, "chart.measure", || format!("`{measure}` cannot be charted by {by}"))
    }
}

impl Default for Chart {
    fn default() -> Self {
        Self::by_step(Measure::Loss)
    }
}

/// With `choices` and `answer`; with `number` and `tolerance`; or with neither, for free text.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub question: String,
    #[serde(default)]
    pub because: String,
    #[serde(default)]
    pub choices: Vec<String>,
    /// The right choice, counted from 0.
    pub answer: Option<usize>,
    /// What is wrong with each of the other choices, in their order.
    #[serde(default)]
    pub why_not: Vec<String>,
    pub number: Option<f64>,
    #[serde(default)]
    pub tolerance: f64,
    /// In homework, where the number itself is left out.
    #[serde(default)]
    pub wants_number: bool,
    pub when: Option<When>,
    /// Asks over the slide's own picture, as it is at this step and with no intervention.
    pub step: Option<WordOr<End, usize>>,
}

impl Question {
    pub fn takes_number(&self) -> bool {
        self.number.is_some() || self.wants_number
    }

    pub fn takes_text(&self) -> bool {
        self.choices.is_empty() && !self.takes_number()
    }

    pub fn follows_evidence(&self) -> bool {
        self.when == Some(When::After) && self.step.is_none()
    }

    /// Why this choice is wrong, if the lesson says.
    pub fn objection(&self, given: &str) -> Option<&str> {
        let wrong = self.choices.iter().enumerate().filter(|(index, _)| Some(*index) != self.answer);
        wrong.zip(&self.why_not).find(|((_, choice), _)| *choice == given).map(|(_, why)| why.as_str())
    }
}

/// A figure with bounds, checked at the slide's step.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub measure: Measure,
    pub above: Option<f64>,
    pub below: Option<f64>,
    /// For `${name}`.
    pub name: Option<String>,
    /// Default: the slide's.
    pub variant: Option<String>,
    /// Subtracts another variant's figure; `intact` is the same one with no intervention.
    pub minus: Option<String>,
    /// Only these source lengths.
    pub length: Option<Numbers>,
    pub subset: Option<Subset>,
    /// Measures each example on its own, with no padding. Only a fault can make that differ.
    #[serde(default)]
    pub unpadded: bool,
    pub site: Option<Site>,
    pub layer: Option<usize>,
    pub head: Option<ShortOr<usize, HeadRole>>,
    /// For `weight`: averaged over these.
    pub queries: Option<Numbers>,
    /// For `weight`: summed over these. For `patched_stream`: the positions that are patched.
    pub keys: Option<Numbers>,
    /// For `contribution`. Default: the heads.
    pub part: Option<PartName>,
}

impl Claim {
    /// A figure with no bounds and nothing narrowed.
    pub fn of(measure: Measure, variant: Option<String>) -> Self {
        Self {
            measure,
            above: None,
            below: None,
            name: None,
            variant,
            minus: None,
            length: None,
            subset: None,
            unpadded: false,
            site: None,
            layer: None,
            head: None,
            queries: None,
            keys: None,
            part: None,
        }
    }

    pub fn selector(&self) -> Selector {
        Selector { site: self.site, layer: self.layer, head: self.head.clone() }
    }

    pub fn holds(&self, value: f64) -> bool {
        value.is_finite()
            && self.above.is_none_or(|bound| value > bound)
            && self.below.is_none_or(|bound| value < bound)
    }
}
