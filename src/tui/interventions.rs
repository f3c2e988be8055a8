//! Interventions made live: each key or command switches one on or off.

use std::sync::Arc;

use super::explorer::Explorer;
use crate::error::{Error, Result};
use crate::model::HeadTrace;
use crate::scenario::{Action, Document, Intervention, Selector, ShortOr, Source};
use crate::train::matching_heads;

fn selector_of(head: &HeadTrace) -> Selector {
    Selector {
        site: Some(head.id.place.site),
        layer: Some(head.id.place.layer),
        head: Some(ShortOr::Short(head.id.head)),
    }
}

impl Explorer {
    /// On the selected head; `force` takes the selected cell. Returns something to say.
    pub(super) fn intervene(&mut self, action: Action, value: Option<f32>) -> Result<String> {
        let head = self.selection.head_in(&self.scene.look.trace).ok_or_else(|| Error::new("there is no head here"))?;
        let (query, key) = (action == Action::Force).then(|| self.selection.cell(head)).unzip();
        self.toggle(Intervention { value, query, key, ..Intervention::new(action, selector_of(head)) })
    }

    /// As a scenario file has it. The braces and the `do:` may be left out.
    pub(super) fn intervene_as_written(&mut self, written: &str) -> Result<String> {
        let text =
            if written.starts_with('{') { format!("it: [{written}]") } else { format!("it: [{{do: {written}}}]") };
        let read: Vec<Intervention> = Document::parse(Arc::new(Source { name: "do".into(), text }))?.block("it")?;
        read.into_iter().try_fold(String::new(), |_, new| self.toggle(new))
    }

    /// Adds an intervention, or takes it away if it is there. One of the same kind on the same heads makes way.
    fn toggle(&mut self, new: Intervention) -> Result<String> {
        new.check()?;
        matching_heads(&self.scene.look.setup.model.heads(), &new.selector())?;
        let was_there = self.interventions.contains(&new);
        if !was_there && new.action == Action::Mute && self.shows_muted(&new.selector()) {
            return self.unmute_all();
        }
        self.interventions
            .retain(|old| (old.action, old.selector(), old.query) != (new.action, new.selector(), new.query));
        if !was_there {
            self.interventions.push(new);
        }
        Ok(String::new())
    }

    /// Whether this is the selected head, and muted. A scene that is not yet settled may be out of date.
    fn shows_muted(&self, selector: &Selector) -> bool {
        let selected = self.selection.head_in(&self.scene.look.trace);
        self.settled && selected.is_some_and(|head| head.is_muted() && selector_of(head) == *selector)
    }

    /// For a head that was muted by its role, or along with others.
    fn unmute_all(&mut self) -> Result<String> {
        if self.interventions.iter().all(|old| old.action != Action::Mute) {
            return Err(Error::new("the scenario mutes this head; fork with `interventions=[]` to undo that"));
        }
        self.interventions.retain(|old| old.action != Action::Mute);
        Ok("unmuted".into())
    }
}
