//! The command palette: every key's action by name, and the commands that take an argument.

use std::sync::Arc;

use super::App;
use super::explorer::Explorer;
use super::keys;
use super::prompt::ARROW;
use crate::error::{Error, Result};
use crate::run::{Input, Note};
use crate::scenario::{Action, Axis, Chart, Document, Intervention, Measure, Named, Probe, Source, scalar};
use crate::view::{Sort, ThemeName};

/// (usage, what it does)
pub const WITH_ARGUMENTS: [(&str, &str); 20] = [
    ("step N", "go to a step"),
    ("pace N", "steps a second; 0 is flat out"),
    ("input TEXT", "your own input; add => TARGET to give the answer"),
    ("pad N", "pad the input to this many tokens"),
    ("example N", "follow that row of the next step's batch"),
    ("variant NAME", "select a variant or fork"),
    ("chart MEASURE [length]", "chart a measure by step, or by input length"),
    ("sort MEASURE", "order the heads by a measure, or `muted`"),
    ("uniform", "the selected head looks everywhere alike"),
    ("hard", "the selected head looks only at its top key"),
    ("temperature VALUE", "divide the selected head's scores"),
    ("force", "put all of this row's weight on the selected cell"),
    ("do INTERVENTION", "as in a file: mute, head: {most: induction}"),
    ("restore", "undo every intervention made here"),
    ("fork KEY=VALUE…", "fork here with these settings"),
    ("slide N", "go to a slide, counted from 0"),
    ("note TEXT", "keep a note with the run"),
    ("save [FILE.attn]", "save the run"),
    ("export FILE", "by ending: .svg, .html, .csv or .safetensors"),
    ("theme NAME", "dark, light or shade"),
];

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    WITH_ARGUMENTS.into_iter().chain(keys::bindings().map(|binding| (binding.command, binding.does)))
}

fn name_of(usage: &str) -> &str {
    usage.split(' ').next().unwrap_or(usage)
}

/// The commands that fit what has been typed, the best first.
pub fn completions(typed: &str) -> Vec<(String, &'static str)> {
    let (word, has_argument) = (name_of(typed.trim_start()), typed.trim_start().contains(' '));
    let mut found: Vec<_> = all()
        .filter(|(usage, _)| if has_argument { name_of(usage) == word } else { name_of(usage).contains(word) })
        .collect();
    found.sort_by_key(|(usage, _)| (name_of(usage) != word, !usage.starts_with(word)));
    found.into_iter().map(|(usage, does)| (usage.into(), does)).collect()
}

/// Cuts before each word that starts `key=`, so that a value may hold spaces.
fn settings(text: &str) -> Vec<String> {
    let mut settings: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let starts_one = word.split_once('=').is_some_and(|(key, _)| {
            !key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter))
        });
        match settings.last_mut().filter(|_| !starts_one) {
            Some(last) => *last += &format!(" {word}"),
            None => settings.push(word.into()),
        }
    }
    settings
}

impl App {
    /// Returns something to say.
    pub fn command(&mut self, line: &str) -> Result<String> {
        let (name, argument) =
            line.trim().split_once(' ').map_or((line.trim(), ""), |(name, argument)| (name, argument.trim()));
        if let Some(binding) = keys::bindings().find(|binding| binding.command == name) {
            if !argument.is_empty() {
                return Err(Error::new(format!("`{name}` takes no argument")));
            }
            self.act(binding.action);
        } else if name == "theme" {
            self.theme = self.theme.renamed(ThemeName::parse(argument)?);
        } else if WITH_ARGUMENTS.iter().any(|(usage, _)| name_of(usage) == name) {
            return self.explorer_mut()?.command(name, argument);
        } else {
            return Err(Error::new(format!("there is no command `{name}`"))
                .suggest(name, all().map(|(usage, _)| name_of(usage))));
        }
        Ok(String::new())
    }
}

impl Explorer {
    fn command(&mut self, name: &str, argument: &str) -> Result<String> {
        self.sync();
        let look = self.scene.look.clone();
        match name {
            "step" => scalar(argument).map(|step| self.link.tell(move |studio| studio.go_to(step)))?,
            "pace" => {
                scalar::<f64>(argument).map(|pace| self.link.tell(move |studio| studio.set_pace(pace.max(0.0))))?
            }
            "input" => {
                let (input, target) =
                    argument.split_once(ARROW).map_or((argument, None), |(input, target)| (input, Some(target.trim())));
                self.try_input(Input::Typed(Probe {
                    input: input.trim().into(),
                    target: target.filter(|text| !text.is_empty()).map(String::from),
                    pad_to: None,
                }))?;
            }
            "pad" => {
                let shown = look
                    .setup
                    .task
                    .as_ref()
                    .map(|task| task.as_probe(&look.answer.subject.example))
                    .unwrap_or_default();
                let probe = if let Input::Typed(typed) = &self.input {
                    typed.clone()
                } else {
                    Probe { target: shown.target.filter(|_| !look.answer.subject.answers.is_empty()), ..shown }
                };
                self.try_input(Input::Typed(Probe { pad_to: Some(scalar(argument)?), ..probe }))?;
            }
            "example" => self.try_input(Input::Example(scalar(argument)?))?,
            "variant" => {
                let names = || self.scene.branches.iter().map(|branch| &branch.name);
                self.branch = names().position(|name| name == argument).ok_or_else(|| {
                    Error::new(format!("there is no variant `{argument}`")).suggest(argument, names())
                })?;
            }
            "chart" => {
                let (measure, by) = argument.split_once(' ').unwrap_or((argument, "step"));
                let chart = Chart { measure: Measure::parse(measure)?, by: Axis::parse(by.trim())? };
                chart.check()?;
                self.selection.chart = chart;
            }
            "sort" if argument == "muted" => self.selection.sort = Sort::Muted,
            "sort" => self.selection.sort = Sort::By(Measure::parse(argument)?),
            "uniform" | "hard" | "temperature" | "force" => {
                let mut new = Intervention::new(Action::parse(name)?, self.selected_head()?);
                new.value = (name == "temperature").then(|| scalar(argument)).transpose()?;
                (new.query, new.key) = self
                    .selection
                    .head_in(&look.trace)
                    .filter(|_| name == "force")
                    .map(|head| self.selection.cell(head))
                    .unzip();
                return self.toggle(new);
            }
            "do" => {
                let text = if argument.starts_with('{') {
                    format!("it: [{argument}]")
                } else {
                    format!("it: [{{do: {argument}}}]")
                };
                let read: Vec<Intervention> =
                    Document::parse(Arc::new(Source { name: "do".into(), text }))?.block("it")?;
                return read.into_iter().try_fold(String::new(), |_, new| self.toggle(new));
            }
            "restore" => self.interventions.clear(),
            "fork" => {
                let settings = settings(argument);
                self.link.ask(move |studio| studio.fork(&settings));
            }
            "slide" => match scalar(argument)? {
                number if number < self.slides.count() => self.show_slide(number, false),
                number => return Err(Error::new(self.slides.no_such(number))),
            },
            "note" if argument.is_empty() => return Err(Error::new("write the note after `note`")),
            "note" => {
                let note = Note { step: look.step, text: argument.into() };
                self.link.tell(|studio| studio.run.journal.notes.push(note));
                return Ok("noted; notes are saved with the run, and appear in its HTML report".into());
            }
            "save" => self.save((!argument.is_empty()).then(|| argument.into()))?,
            _ => self.export(argument.into())?,
        }
        Ok(String::new())
    }

    /// Refuses here what the model could not take, so that the screen keeps its last good input.
    fn try_input(&mut self, input: Input) -> Result<()> {
        let setup = &self.scene.look.setup;
        let task =
            setup.task.as_ref().ok_or_else(|| Error::new("a worked example has no input but its own numbers"))?;
        match &input {
            Input::Typed(probe) => {
                setup.model.check_fits(&task.read_probe(probe)?.0, setup.model.padding_to(probe.pad_to.unwrap_or(0)))?
            }
            other => drop(setup.subject(other, self.scene.step)?),
        }
        self.set_input(input);
        Ok(())
    }
}
