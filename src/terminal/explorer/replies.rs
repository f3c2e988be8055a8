//! What the explorer does, and says, about each thing that the controller reports.

use super::Explorer;
use crate::controller::Reply;
use crate::language::t;
use crate::run::InputChoice;
use crate::terminal::action::{KeepAction, Outcome, ProgramAction};

impl Explorer {
    pub(super) fn answer_reply(&mut self, reply: Reply) -> Outcome {
        let setup = &self.snapshot.inspection.setup;
        Outcome::from(match reply {
            Reply::Done => String::new(),
            Reply::Said(text) => text,
            Reply::Failed(text) => return Outcome::Complain(text),
            Reply::GoingOn(steps) => t!("going on to step {steps}", steps),
            Reply::CannotTrain if setup.can.edit_numbers => {
                t("a worked example does not train; e edits its numbers").into()
            }
            Reply::CannotTrain if setup.has_timeline() => {
                t("this is the last step; Home goes back to the first").into()
            }
            Reply::CannotTrain if !setup.can.run => t("only this one step was recorded").into(),
            Reply::CannotTrain => t("this model is not trained any further").into(),
            Reply::Drifted => t("recomputed steps drift from the record, so this run moves by keyframes").into(),
            Reply::Diverged { branch, at } => {
                let branches = &self.snapshot.branches;
                let name = if branches.len() > 1 { format!("{}: ", branches[branch].name) } else { String::new() };
                let advice = t("go back a few steps and fork with f, to try a lower learning rate");
                return Outcome::Complain(t!(
                    "{name}training diverged at step {at}: a number is no longer finite; {advice}",
                    name,
                    at,
                    advice
                ));
            }
            Reply::Mistake { index, rank, of } => {
                self.followed.input = InputChoice::Validation(index);
                self.followed.free_running = true;
                t!("wrong answer {} of {of}, the worst first", rank + 1, of)
            }
            Reply::NoMistakes(inputs) => t!("it gets all {inputs} validation inputs right at this step", inputs),
            Reply::Forked { branch, name, parent, step } => {
                self.ui.selection.branch = branch;
                self.ui.selection.variants = None;
                self.followed.interventions.clear();
                t!("{name} leaves {parent} at step {step}. Space trains it, and 5 compares them", name, parent, step)
            }
            Reply::Saved(path) => t!("saved {}", path.display()),
            Reply::InTheWay { path, was_its_own } => {
                let why = if was_its_own {
                    t("has changed since this run was opened or saved")
                } else {
                    t("holds another run")
                };
                let question = t!("{} {why}. Replace it?", path.display(), why);
                return Outcome::Then(ProgramAction::Confirm(question, Box::new(KeepAction::SaveOver(path).into())));
            }
            Reply::Focus(head) => {
                self.ui.selection.head = Some(head);
                String::new()
            }
        })
    }
}
