//! What a group of flags asks for, in the program's own types.

use super::{Common, Export, HeadFlags, Moment, Rivals};
use crate::error::Result;
use crate::inspect::Why;
use crate::run::{InputChoice, Minus, Setup};
use crate::scenario::{Selector, ShortOr};

impl Export {
    pub fn shapes_a_figure(&self) -> bool {
        let of_view = self.view.is_some() || self.picture.is_some() || self.phase.is_some() || self.panel.is_some();
        of_view || self.screen.or(self.size).is_some() || self.measure.is_some() || self.by.is_some()
    }
}

pub fn first_probe_with(
    setup: &Setup,
    input: Option<&str>,
    target: Option<&str>,
    pad_to: Option<usize>,
) -> Result<InputChoice> {
    if input.is_none() && target.is_none() && pad_to.is_none() {
        return Ok(InputChoice::Probe(0));
    }
    if setup.can.run {
        setup.task_for_input()?;
    }
    Ok(InputChoice::Typed(setup.probes[0].changed(input, target, pad_to)))
}

impl Common {
    /// The flags of a chat, as the setting that they stand for.
    pub fn with_chat_as_a_setting(mut self) -> Self {
        if self.system.is_some() || !self.turns.is_empty() {
            self.settings
                .push(format!("model.chat={}", serde_json::json!({"system": self.system, "turns": self.turns})));
        } else if self.chat {
            self.settings.push("model.chat=true".into());
        }
        self
    }
}

impl Rivals {
    pub fn why(&self, position: usize) -> Why {
        Why { position, against: self.against.clone(), patch_from: self.patch_from.clone() }
    }

    pub fn are_given(&self) -> bool {
        self.against.is_some() || self.patch_from.is_some() || self.paths_to.is_some() || self.data.is_some()
    }
}

impl Moment {
    pub fn minus(&self) -> Option<Minus> {
        (self.minus_step.is_some() || self.minus_variant.is_some())
            .then(|| Minus { step: self.minus_step, variant: self.minus_variant.clone() })
    }

    pub fn input(&self, setup: &Setup) -> Result<InputChoice> {
        first_probe_with(setup, self.input.as_deref(), self.target.as_deref(), self.pad_to)
    }
}

impl HeadFlags {
    pub fn selector(&self) -> Selector {
        Selector { site: self.site, layer: self.layer, head: self.head.map(ShortOr::Short) }
    }
}
