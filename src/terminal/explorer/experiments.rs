//! Experiments on a run: interventions, which each key or command switches on or off; forks; and edited numbers.

use std::sync::Arc;

use super::Explorer;
use crate::error::{Error, Result};
use crate::language::t;
use crate::scenario::{Document, Intervention, InterventionKind, Selector, Source, TypedNumber};
use crate::terminal::action::{Experiment, Outcome, PromptKind};
use crate::train::matching_heads;
use crate::ui::views::scores::Depth;

impl Explorer {
    pub(super) fn experiment(&mut self, experiment: Experiment) -> Result<Outcome> {
        match experiment {
            Experiment::Intervene(kind, value) => return self.intervene(kind, value).map(Outcome::from),
            Experiment::Patch(text) => return self.patch(text).map(Outcome::from),
            Experiment::InterveneAsWritten(text) => return self.intervene_as_written(&text).map(Outcome::from),
            Experiment::Restore => self.followed.interventions.clear(),
            Experiment::AskFork => return Ok(Outcome::prompt(PromptKind::Fork, &self.suggested_fork()?)),
            Experiment::Fork(settings) => self.link.ask(move |controller| controller.fork(&settings)),
            Experiment::SetNumber(number) => self.edit_number(self.ui.views.scores.number, move |_| number),
            Experiment::AddToNumber(amount) => self.edit_number(self.ui.views.scores.number, move |now| now + amount),
            Experiment::MoveQuery { right, up } => {
                let (column, amount) = if right == 0.0 { (1, up) } else { (0, right) };
                let number = TypedNumber { matrix: 0, row: 0, column };
                self.moves.push((self.ui.selection.branch, number, amount));
                self.edit_number(number, move |now| now + amount);
            }
        }
        Ok(Outcome::Nothing)
    }

    /// Whether one of a worked example's numbers is selected.
    pub fn is_editing(&self) -> bool {
        self.ui.views.scores.depth == Depth::Numbers
    }

    pub fn moves_query(&self) -> bool {
        self.ui.views.scores.moves_query(&self.ui.selection, &self.snapshot)
    }

    /// The controller applies it to the number as it is by then, so that quick presses add up.
    fn edit_number(&mut self, at: TypedNumber, change: impl FnOnce(f32) -> f32 + Send + 'static) {
        let branch = self.ui.selection.branch;
        self.link.ask(move |controller| controller.edit(branch, at, change));
    }

    /// A slide's text is about the query where the file has it.
    pub(super) fn put_query_back(&mut self) {
        for (branch, at, amount) in std::mem::take(&mut self.moves) {
            self.link.ask(move |controller| controller.edit(branch, at, |now| now - amount));
        }
    }

    /// To train with the interventions made here, or else with another learning rate.
    fn suggested_fork(&self) -> Result<String> {
        let setup = &self.snapshot.inspection.setup;
        if setup.can.edit_numbers {
            return Err(Error::new(t("a worked example has only its own numbers: e edits them")));
        }
        setup.check_trains(t("it cannot be forked"))?;
        if self.followed.interventions.is_empty() {
            return Ok(format!("train.learning_rate={}", setup.scenario.train.learning_rate));
        }
        let trained = self.followed.interventions.iter().map(|one| Intervention { training: true, ..one.clone() });
        let all: Vec<String> =
            setup.scenario.interventions.iter().cloned().chain(trained).map(|one| one.to_yaml()).collect();
        Ok(format!("interventions=[{}]", all.join(", ")))
    }

    fn selected_head(&self) -> Result<&crate::inspect::HeadTrace> {
        self.ui.selection.head_in(&self.snapshot.inspection.trace).ok_or_else(|| Error::new(t("there is no head here")))
    }

    /// On the selected head; `force` takes the selected cell. Returns something to say.
    fn intervene(&mut self, kind: InterventionKind, value: Option<f32>) -> Result<String> {
        let head = self.selected_head()?;
        let (query, key) = (kind == InterventionKind::Force).then(|| self.ui.selection.cell(head)).unzip();
        self.toggle(Intervention { value, query, key, ..Intervention::new(kind, head.id.into()) })
    }

    fn patch(&mut self, text: String) -> Result<String> {
        let selector = self.selected_head()?.id.into();
        let from = Some(text).filter(|text| !text.is_empty()).or(self.ui.views.why.why.patch_from.clone());
        self.toggle(Intervention { from, ..Intervention::new(InterventionKind::Patch, selector) })
    }

    /// As a scenario file has it. The braces and the `do:` may be left out.
    fn intervene_as_written(&mut self, written: &str) -> Result<String> {
        let text =
            if written.starts_with('{') { format!("it: [{written}]") } else { format!("it: [{{do: {written}}}]") };
        let read: Vec<Intervention> = Document::parse(Arc::new(Source { name: "do".into(), text }))?.block("it")?;
        read.into_iter().try_fold(String::new(), |_, new| self.toggle(new))
    }

    /// Adds an intervention, or takes it away if it is there. One of the same kind on the same heads makes way.
    fn toggle(&mut self, new: Intervention) -> Result<String> {
        new.check()?;
        let setup = &self.snapshot.inspection.setup;
        setup.require(setup.can.intervene, t("nothing in it can be changed"))?;
        matching_heads(&self.snapshot.inspection.setup.model.heads(), &new.selector())?;
        let inspection = &self.snapshot.inspection;
        if matches!(new.kind, InterventionKind::Patch | InterventionKind::Mean) {
            inspection.setup.task_for_input()?;
            inspection.setup.check_patches(std::slice::from_ref(&new), &inspection.answer.input)?;
        }
        let was_there = self.followed.interventions.contains(&new);
        if !was_there && new.kind == InterventionKind::Mute && self.shows_muted(&new.selector()) {
            return self.unmute_all();
        }
        self.followed
            .interventions
            .retain(|old| (old.kind, old.selector(), old.query) != (new.kind, new.selector(), new.query));
        if !was_there {
            self.followed.interventions.push(new);
        }
        Ok(String::new())
    }

    /// Whether this is the selected head, and muted. A snapshot that is not yet settled may be out of date.
    fn shows_muted(&self, selector: &Selector) -> bool {
        let selected = self.ui.selection.head_in(&self.snapshot.inspection.trace);
        self.settled && selected.is_some_and(|head| head.is_muted() && Selector::from(head.id) == *selector)
    }

    /// For a head that was muted by its role, or along with others.
    fn unmute_all(&mut self) -> Result<String> {
        if self.followed.interventions.iter().all(|old| old.kind != InterventionKind::Mute) {
            return Err(Error::new(t("the scenario mutes this head; fork with `interventions=[]` to undo that")));
        }
        self.followed.interventions.retain(|old| old.kind != InterventionKind::Mute);
        Ok(t("unmuted").into())
    }
}
