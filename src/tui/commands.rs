//! The command palette: every key's action by name, and the commands that take an argument.

use super::explorer::Explorer;
use super::prompt::ARROW;
use super::{App, keys};
use crate::error::{Error, Result, require};
use crate::inspect::Measure;
use crate::named::Named;
use crate::run::{InputChoice, Note, no_variant};
use crate::scenario::{Axis, Chart, InterventionKind, Probe, scalar};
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
    let word = name_of(typed.trim_start());
    let has_argument = typed.trim_start().contains(' ');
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
        match name {
            "step" => scalar(argument).map(|step| self.link.tell(move |controller| controller.go_to(step)))?,
            "pace" => pace(argument).map(|pace| self.link.tell(move |controller| controller.set_pace(pace)))?,
            "input" => self.try_input(InputChoice::Typed(probe(argument)))?,
            "pad" => self.pad(scalar(argument)?)?,
            "example" => self.try_input(InputChoice::Example(scalar(argument)?))?,
            "variant" => self.select_variant(argument)?,
            "chart" => self.selection.chart = chart(argument)?,
            "sort" => self.selection.sort = sort(argument)?,
            "temperature" => return self.intervene(InterventionKind::Temperature, Some(scalar(argument)?)),
            "uniform" | "hard" | "force" => return self.intervene(InterventionKind::parse(name)?, None),
            "do" => return self.intervene_as_written(argument),
            "restore" => self.interventions.clear(),
            "fork" => {
                let settings = settings(argument);
                self.link.ask(move |controller| controller.fork(&settings));
            }
            "slide" => match scalar(argument)? {
                number if number < self.slides.count() => self.show_slide(number, false),
                number => return Err(Error::new(self.slides.no_such(number))),
            },
            "note" => return self.note(argument),
            "save" => self.save((!argument.is_empty()).then(|| argument.into()))?,
            "export" => self.export(argument.into())?,
            _ => unreachable!("`{name}` is listed, but does nothing"),
        }
        Ok(String::new())
    }

    /// Refuses here what the model could not take, so that the screen keeps its last good input.
    fn try_input(&mut self, choice: InputChoice) -> Result<()> {
        let setup = &self.snapshot.inspection.setup;
        setup.task_for_input()?;
        setup.input(&choice, self.snapshot.step)?;
        self.set_input(choice);
        Ok(())
    }

    fn pad(&mut self, length: usize) -> Result<()> {
        let probe = match &self.input {
            InputChoice::Typed(typed) => typed.clone(),
            _ => self.snapshot.inspection.as_probe().unwrap_or_default(),
        };
        self.try_input(InputChoice::Typed(Probe { pad_to: Some(length), ..probe }))
    }

    fn select_variant(&mut self, wanted: &str) -> Result<()> {
        let names = || self.snapshot.branches.iter().map(|branch| branch.name.as_str());
        self.branch = names().position(|name| name == wanted).ok_or_else(|| no_variant(wanted, names()))?;
        Ok(())
    }

    fn note(&mut self, text: &str) -> Result<String> {
        if text.is_empty() {
            return Err(Error::new("write the note after `note`"));
        }
        let note = Note { step: self.snapshot.inspection.step, text: text.into() };
        self.link.tell(|controller| controller.run.journal.notes.push(note));
        Ok("noted; notes are saved with the run, and appear in its HTML report".into())
    }
}

fn pace(argument: &str) -> Result<f64> {
    let pace = scalar(argument)?;
    require(pace >= 0.0, "pace", || format!("is {pace}, and must be 0 or more"))?;
    Ok(pace)
}

fn probe(argument: &str) -> Probe {
    let (input, target) = argument.split_once(ARROW).unwrap_or((argument, ""));
    let target = Some(target.trim().to_string()).filter(|target| !target.is_empty());
    Probe { input: input.trim().into(), target, pad_to: None }
}

fn chart(argument: &str) -> Result<Chart> {
    let (measure, by) = argument.split_once(' ').unwrap_or((argument, "step"));
    let chart = Chart { measure: Measure::parse(measure)?, by: Axis::parse(by.trim())? };
    chart.check()?;
    Ok(chart)
}

fn sort(argument: &str) -> Result<Sort> {
    if argument == "muted" {
        return Ok(Sort::Muted);
    }
    let measure = Measure::parse(argument)?;
    measure.require_of_heads()?;
    Ok(Sort::By(measure))
}
