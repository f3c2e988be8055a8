//! The library's entries. They are read on another thread, and fill in as they come.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use super::action::{Action, Aftermath, LessonAction, Navigation, TimeAction};
use super::event::Event;
use crate::error::{Error, Result};
use crate::run::{self, History, file, recent};
use crate::scenario::built_in;
use crate::text::{counted, tidy};
use crate::ui::library::{self, LibraryEntry, Preview};
use crate::ui::views::ZoomDirection;
use crate::ui::{Hit, Hits, Pen};

const MOST_FILES: usize = 200;

#[derive(Default)]
pub struct Library {
    pub entries: Vec<LibraryEntry>,
    pub selected: usize,
    /// Previews that have been asked for.
    asked: Vec<PathBuf>,
}

impl Library {
    /// Lists the folders again. True if anything changed.
    pub fn refresh(&mut self, recent: Option<&Path>, events: &Sender<Event>) -> bool {
        let here = std::fs::read_dir(".").into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
        let mut here: Vec<PathBuf> = here
            .filter(|path| (run::is_scenario_file(path) || file::is_named_as_run(path)) && path.is_file())
            .take(MOST_FILES)
            .collect();
        here.sort();
        let sections = [
            ("The course", built_in::names().map(PathBuf::from).collect()),
            ("In this folder", here),
            ("Recent runs", recent.map(recent::list).unwrap_or_default()),
        ];
        let listed: Vec<(&str, PathBuf)> = sections
            .into_iter()
            .flat_map(|(section, paths)| paths.into_iter().map(move |path| (section, path)))
            .collect();
        if listed.iter().map(|(_, path)| path).eq(self.entries.iter().map(|entry| &entry.what)) {
            return false;
        }
        let entry = |(section, what): (_, PathBuf)| LibraryEntry {
            section,
            name: what.file_name().unwrap_or_default().to_string_lossy().into(),
            what,
            preview: None,
        };
        self.entries = listed.into_iter().map(entry).collect();
        self.asked = Vec::new();
        self.selected = self.selected.min(self.entries.len() - 1);
        self.ask_for_preview(events);
        true
    }

    fn ask_for_preview(&mut self, events: &Sender<Event>) {
        let what = self.entries[self.selected].what.clone();
        let events = events.clone();
        if !self.asked.contains(&what) {
            self.asked.push(what.clone());
            std::thread::spawn(move || events.send(Event::Preview(what.clone(), preview(&what))).is_ok());
        }
    }

    pub fn fill(&mut self, what: &Path, preview: Result<Preview>) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.what == what) {
            entry.preview = Some(preview.map_err(|error| error.to_string()));
        }
    }

    pub fn act(
        &mut self,
        action: &Action,
        hits: &Hits,
        settings: &[String],
        events: &Sender<Event>,
    ) -> Result<Aftermath> {
        let wanted = match *action {
            Action::Navigate(Navigation::Move { down, .. }) => self.selected.saturating_add_signed(down),
            Action::Lesson(LessonAction::NextSlide(pages)) => self.selected.saturating_add_signed(10 * pages),
            Action::Time(TimeAction::GoTo(end @ (0 | usize::MAX))) => end,
            Action::Navigate(Navigation::Zoom(ZoomDirection::In)) | Action::Time(TimeAction::Play) => {
                return Ok(self.open_selected(settings, events));
            }
            Action::Navigate(Navigation::Click(position)) => {
                match hits.under(position).find_map(|target| target.downcast_ref()) {
                    Some(&Hit::Entry(index)) if index == self.selected => {
                        return Ok(self.open_selected(settings, events));
                    }
                    Some(&Hit::Entry(index)) => index,
                    _ => self.selected,
                }
            }
            Action::Navigate(Navigation::Zoom(ZoomDirection::Out)) => self.selected,
            _ => return Err(Error::new("open a scenario first")),
        };
        self.selected = wanted.min(self.entries.len() - 1);
        self.ask_for_preview(events);
        Ok(Aftermath::Nothing)
    }

    fn open_selected(&self, settings: &[String], events: &Sender<Event>) -> Aftermath {
        let entry = &self.entries[self.selected];
        let what = entry.what.clone();
        let settings = settings.to_vec();
        let events = events.clone();
        std::thread::spawn(move || {
            _ = events.send(Event::Opened(run::open(&what, &settings, History::Full).map(Box::new)));
        });
        Aftermath::Say(format!("opening {}…", entry.name))
    }

    pub fn draw(&self, pen: &mut Pen) {
        library::draw(
            pen,
            &self.entries,
            self.selected,
            &[("↑↓", "choose"), ("Enter", "open"), ("q", "quit"), ("?", "keys")],
        );
    }
}

fn preview(what: &Path) -> Result<Preview> {
    if file::is_named_as_run(what) {
        return file::describe(what).map(|(title, about)| Preview {
            title,
            about,
            facts: vec![("File", vec![what.display().to_string()])],
        });
    }
    let run = run::open(what, &[], History::Least)?.run;
    let scenario = &run.plan.scenario;
    let setup = &run.plan.setups[0];
    let names = run.names();
    let size =
        format!("{}, {}", counted(setup.model.tensors.parameters(), "parameter"), counted(setup.steps(), "step"));
    let model = std::iter::once(setup.model.config.summary()).chain(setup.trains().then_some(size));
    let examples = setup.task.iter().flat_map(|task| task.first_examples());
    let facts = vec![
        ("Model", model.chain((names.len() > 1).then(|| format!("Variants: {}", names.join(", ")))).collect()),
        ("First examples", examples.collect()),
        (
            "Lesson",
            scenario.lesson.iter().zip(1..).map(|(slide, number)| format!("{number}. {}", slide.title)).collect(),
        ),
    ];
    Ok(Preview { title: scenario.title.clone(), about: tidy(&scenario.about), facts })
}
