//! Interventions made live: each key or command switches one on or off.

use std::sync::Arc;

use super::explorer::Explorer;
use crate::error::{Error, Result};
use crate::inspect::HeadTrace;
use crate::scenario::{Document, Intervention, InterventionKind, Selector, ShortOr, Source};
use crate::train::matching_heads;

fn selector_of(head: &HeadTrace) -> Selector {
    Selector {
        site: Some(head.id.attention.site),
        layer: Some(head.id.attention.layer),
        head: Some(ShortOr::Short(head.id.head)),
    }
}

impl Explorer {
    /// On the selected head; `force` takes the selected cell. Returns something to say.
    pub(super) fn intervene(&mut self, kind: InterventionKind, value: Option<f32>) -> Result<String> {
        let head = self
            .selection
            .head_in(&self.snapshot.inspection.trace)
            .ok_or_else(|| Error::new("there is no head here"))?;
        let (query, key) = (kind == InterventionKind::Force).then(|| self.selection.cell(head)).unzip();
        self.toggle(Intervention { value, query, key, ..Intervention::new(kind, selector_of(head)) })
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
        matching_heads(&self.snapshot.inspection.setup.model.heads(), &new.selector())?;
        let was_there = self.interventions.contains(&new);
        if !was_there && new.kind == InterventionKind::Mute && self.shows_muted(&new.selector()) {
            return self.unmute_all();
        }
        self.interventions.retain(|old| (old.kind, old.selector(), old.query) != (new.kind, new.selector(), new.query));
        if !was_there {
            self.interventions.push(new);
        }
        Ok(String::new())
    }

    /// Whether this is the selected head, and muted. A snapshot that is not yet settled may be out of date.
    fn shows_muted(&self, selector: &Selector) -> bool {
        let selected = self.selection.head_in(&self.snapshot.inspection.trace);
        self.settled && selected.is_some_and(|head| head.is_muted() && selector_of(head) == *selector)
    }

    /// For a head that was muted by its role, or along with others.
    fn unmute_all(&mut self) -> Result<String> {
        if self.interventions.iter().all(|old| old.kind != InterventionKind::Mute) {
            return Err(Error::new("the scenario mutes this head; fork with `interventions=[]` to undo that"));
        }
        self.interventions.retain(|old| old.kind != InterventionKind::Mute);
        Ok("unmuted".into())
    }
}
