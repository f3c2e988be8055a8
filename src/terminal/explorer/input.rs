//! Choosing the input that every view follows.

use super::Explorer;
use crate::controller::{Controller, memory_factor};
use crate::error::Result;
use crate::language::t;
use crate::run::InputChoice;
use crate::scenario::Probe;
use crate::terminal::action::{InputAction, Outcome, PromptKind};
use crate::ui::{ViewName, wrapped};

impl Explorer {
    pub(super) fn change_input(&mut self, action: InputAction) -> Result<Outcome> {
        let setup = &self.snapshot.inspection.setup;
        if setup.can.run {
            setup.task_for_input().map_err(|error| error.help(t("e edits them")))?;
        } else if !matches!(action, InputAction::NextProbe(_) | InputAction::Follow(_)) {
            setup.task_for_input()?;
        }
        match action {
            InputAction::Ask => return Ok(Outcome::prompt(PromptKind::Input, "")),
            InputAction::AskOther => {
                let other = self.ui.views.why.why.patch_from.clone().unwrap_or(self.snapshot.inspection.input_text());
                return Ok(Outcome::prompt(PromptKind::Command, &format!("patch-from {other}")));
            }
            InputAction::Follow(InputChoice::Typed(probe)) => {
                let target = probe.target.map(|text| self.snapshot.inspection.setup.tokenizer.as_next_word(&text));
                self.try_input(InputChoice::Typed(Probe { target, ..probe }))?;
            }
            InputAction::Follow(choice) => self.try_input(choice)?,
            InputAction::NextProbe(by) => self.next_probe(by),
            InputAction::NextBatchRow => return self.next_batch_row(),
            InputAction::NextMistake => self.link.ask(Controller::next_mistake),
            InputAction::Pad(length) => self.pad(length)?,
            InputAction::TeacherForcing => return Ok(self.toggle_teacher_forcing()),
        }
        Ok(Outcome::Nothing)
    }

    pub(super) fn set_input(&mut self, choice: InputChoice) {
        // A wrong example was shown as the model generated it; the next input starts afresh.
        self.followed.free_running &=
            !matches!(self.followed.input, InputChoice::Validation(_)) && !self.only_reads_its_input();
        self.followed.input = choice;
        self.ui.selection.key = None;
        // These were about the old input.
        self.ui.views.why.why = Default::default();
        self.ui.views.why.data = None;
        self.followed.interventions.retain(|intervention| intervention.from.is_none());
    }

    /// A pretrained decoder's grids show what it generates only when that is asked for.
    fn only_reads_its_input(&self) -> bool {
        self.snapshot.inspection.setup.tokenizer.only_reads_input()
    }

    /// Refuses here what the model could not take, so that the screen keeps its last good input.
    fn try_input(&mut self, choice: InputChoice) -> Result<()> {
        let setup = &self.snapshot.inspection.setup;
        setup.check_memory(&setup.input(&choice, self.snapshot.step)?, memory_factor(setup))?;
        self.set_input(choice);
        Ok(())
    }

    fn pad(&mut self, length: usize) -> Result<()> {
        let probe = if let InputChoice::Typed(typed) = &self.followed.input {
            typed.clone()
        } else {
            self.snapshot.inspection.as_probe().unwrap_or_default()
        };
        self.try_input(InputChoice::Typed(Probe { pad_to: Some(length), ..probe }))
    }

    fn next_probe(&mut self, by: isize) {
        let inspection = &self.snapshot.inspection;
        let at = if let InputChoice::Probe(index) = self.followed.input {
            Some(index)
        } else {
            inspection.probes.iter().position(|probe| probe.input.example == inspection.answer.input.example)
        };
        self.set_input(InputChoice::Probe(at.map_or(0, |at| wrapped(at, by, inspection.setup.probes.len()))));
    }

    fn next_batch_row(&mut self) -> Result<Outcome> {
        self.snapshot.inspection.setup.check_trains(t("it has no batches"))?;
        let rows = self.snapshot.inspection.setup.scenario.train.batch;
        let row = if let InputChoice::Example(row) = self.followed.input { wrapped(row, 1, rows) } else { 0 };
        self.set_input(InputChoice::Example(row));
        Ok(Outcome::Say(t!("following row {row} of the next step's batch; [ and ] go back to the probes", row)))
    }

    fn toggle_teacher_forcing(&mut self) -> Outcome {
        let is_unknown = self.snapshot.inspection.answer.input.answers.is_empty();
        if is_unknown && self.only_reads_its_input() && self.ui.selection.view != ViewName::Generate {
            self.followed.free_running ^= true;
            return Outcome::say(if self.followed.free_running {
                t("the grids show the text as the model goes on")
            } else {
                t("the grids show your text alone")
            });
        }
        if is_unknown {
            return Outcome::say(t("no right answer is known for this input: give one with / and Tab"));
        }
        if self.ui.selection.view == ViewName::Generate {
            return Outcome::say(t("here the model always generates on its own; 2 shows teacher forcing too"));
        }
        self.followed.free_running ^= true;
        Outcome::say(if self.followed.free_running {
            t("the grids show the model generating on its own")
        } else {
            t("the grids show teacher forcing: the model is fed the right answer so far")
        })
    }
}
