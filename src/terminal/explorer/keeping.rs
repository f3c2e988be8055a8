//! Saving, exporting and notes.

use std::path::{Path, PathBuf};

use super::Explorer;
use crate::controller::Reply;
use crate::error::{Error, Result};
use crate::export;
use crate::language::t;
use crate::run::{Note, atomic, recent};
use crate::terminal::action::{KeepAction, Outcome, PromptKind};

impl Explorer {
    pub(super) fn keep(&mut self, action: KeepAction) -> Result<Outcome> {
        match action {
            KeepAction::Save(path) => self.link.ask(move |controller| controller.save(path, false)),
            KeepAction::SaveOver(path) => self.link.ask(move |controller| controller.save(Some(path), true)),
            KeepAction::AskExport => {
                let stem = format!("{}-{}", recent::file_stem(&self.snapshot.plan), self.ui.selection.view);
                let name = atomic::unused_name(Path::new(""), &stem, "svg");
                return Ok(Outcome::prompt(PromptKind::Command, &format!("export {}", name.display())));
            }
            KeepAction::Export(path) => self.export(path)?,
            KeepAction::Submit(name) => return self.submit(&name, std::path::Path::new("")).map(Outcome::from),
            KeepAction::Note(text) => return self.note(&text).map(Outcome::from),
        }
        Ok(Outcome::Nothing)
    }

    fn export(&mut self, path: PathBuf) -> Result<()> {
        export::ExportFormat::of(&path)?;
        let ui = self.ui.clone();
        self.link.ask(move |controller| {
            controller.pause();
            export::write(controller, &ui, &path, export::Framing::default()).map(Reply::Said)
        });
        Ok(())
    }

    fn note(&mut self, text: &str) -> Result<String> {
        if text.is_empty() {
            return Err(Error::new(t("write the note after `note`")));
        }
        let note = Note { step: self.snapshot.inspection.step, text: text.into() };
        self.link.tell(|controller| controller.run.journal.notes.push(note));
        Ok(t("noted; notes are saved with the run, and appear in its HTML report").into())
    }
}
