//! The library's entries. They are read on another thread, and fill in as they come.

use crate::language::{self, Catalogue, t};
use crate::pretrained::hub;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use super::action::{Action, LessonAction, Navigation, Outcome, TimeAction};
use super::event::Event;
use super::start::Start;
use crate::error::{Error, Result};
use crate::lesson::glossary;
use crate::lesson::progress::{self, CourseProgress, LessonProgress};
use crate::run::{self, History, file, recent};
use crate::scenario::{Scenario, built_in};
use crate::text::tidy;
use crate::ui::library::{self, LibraryEntry, Preview};
use crate::ui::views::ZoomDirection;
use crate::ui::{Hit, Hits, Pen};

const MOST_FILES: usize = 200;

pub struct Library {
    pub entries: Vec<LibraryEntry>,
    pub selected: usize,
    /// Previews that have been asked for.
    asked: Vec<PathBuf>,
    progress_file: Option<PathBuf>,
    progress: CourseProgress,
    /// What was last written for the open lesson.
    noted: LessonProgress,
    /// What was last opened, in case it must wait for a download.
    opening: Option<(PathBuf, Start)>,
}

impl Library {
    pub fn new(progress_file: Option<PathBuf>) -> Self {
        let progress = progress_file.as_deref().map(progress::read).unwrap_or_default();
        // It opens at the first lesson that is not done.
        let is_done = |name: &str| progress.get(name).is_some_and(|lesson| lesson.finished);
        let selected = built_in::names().position(|name| !is_done(name)).unwrap_or(0);
        Self {
            entries: Vec::new(),
            selected,
            asked: Vec::new(),
            progress_file,
            progress,
            noted: LessonProgress::default(),
            opening: None,
        }
    }

    /// A lesson that is only opened leaves what is known of it, and a tick stays once it is earned.
    /// One that was not resumed, such as a saved run's, counts only once it has come as far.
    pub fn note(&mut self, lesson: Option<&str>, now: LessonProgress, is_resumed: bool) {
        let Some(name) = lesson.filter(|_| now.has_begun() && now != self.noted) else { return };
        self.noted = now.clone();
        let note = |all: &mut CourseProgress| {
            let before = all.get(name).cloned().unwrap_or_default();
            let is_as_far = now.slide >= before.slide && now.answers.len() >= before.answers.len();
            if (is_resumed || is_as_far) && (now.finished || !before.finished) {
                all.insert(name.into(), now.clone());
            }
        };
        // Progress that cannot be kept must not get in the way of the lesson.
        _ = self.change_progress(note);
    }

    /// A lesson goes on from where it was left, unless it was finished.
    pub fn unfinished(&self, lesson: Option<&str>) -> LessonProgress {
        lesson.and_then(|name| self.progress.get(name)).filter(|before| !before.finished).cloned().unwrap_or_default()
    }

    pub fn reset_progress(&mut self) -> Result<()> {
        self.change_progress(CourseProgress::clear)
    }

    fn change_progress(&mut self, change: impl Fn(&mut CourseProgress)) -> Result<()> {
        change(&mut self.progress);
        self.progress_file.as_deref().map_or(Ok(()), |file| progress::change(file, change))
    }

    /// Lists the folders again. True if anything changed.
    pub fn refresh(&mut self, recent: Option<&Path>, events: &Sender<Event>) -> bool {
        let here = std::fs::read_dir(".").into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
        let mut here: Vec<PathBuf> = here
            .filter(|path| (run::is_scenario_file(path) || file::is_named_as_run(path)) && path.is_file())
            .take(MOST_FILES)
            .collect();
        here.sort();
        let entry = |section, what: PathBuf, minutes| LibraryEntry {
            section,
            name: what.file_name().unwrap_or_default().to_string_lossy().into(),
            what,
            minutes,
            preview: None,
        };
        let course = built_in::COURSE.iter().map(|lesson| entry(lesson.part, lesson.name.into(), Some(lesson.minutes)));
        let files = here.into_iter().map(|path| entry(t("In this folder"), path, None));
        let runs =
            recent.map(recent::list).unwrap_or_default().into_iter().map(|path| entry(t("Recent runs"), path, None));
        let listed: Vec<LibraryEntry> = course.chain(files).chain(runs).collect();
        if listed.iter().map(|entry| &entry.what).eq(self.entries.iter().map(|entry| &entry.what)) {
            return false;
        }
        self.entries = listed;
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
    ) -> Result<Outcome> {
        let wanted = match *action {
            Action::Navigate(Navigation::Move { down, .. }) => self.selected.saturating_add_signed(down),
            Action::Lesson(LessonAction::NextSlide(pages)) => self.selected.saturating_add_signed(10 * pages),
            Action::Time(TimeAction::GoTo(end @ (0 | usize::MAX))) => end,
            Action::Navigate(Navigation::Zoom(ZoomDirection::In)) | Action::Time(TimeAction::Play) => {
                return Ok(self.open(Start::default(), settings, events));
            }
            Action::Lesson(LessonAction::Restart) => {
                let name = self.entries[self.selected].name.clone();
                self.change_progress(|all| _ = all.remove(&name))?;
                return Ok(self.open(Start::default(), settings, events));
            }
            Action::Navigate(Navigation::Click(position)) => {
                match hits.under(position).find_map(|target| target.downcast_ref()) {
                    Some(&Hit::Entry(index)) if index == self.selected => {
                        return Ok(self.open(Start::default(), settings, events));
                    }
                    Some(&Hit::Entry(index)) => index,
                    _ => self.selected,
                }
            }
            Action::Navigate(Navigation::Zoom(ZoomDirection::Out)) => self.selected,
            _ => return Err(Error::new(t("open a scenario first"))),
        };
        self.selected = wanted.min(self.entries.len() - 1);
        self.ask_for_preview(events);
        Ok(Outcome::Nothing)
    }

    pub fn open_lesson(
        &mut self,
        name: &str,
        presenting: bool,
        settings: &[String],
        events: &Sender<Event>,
    ) -> Outcome {
        self.selected = built_in::names().position(|other| other == name).unwrap_or(0);
        self.ask_for_preview(events);
        self.open(Start { presenting, ..Start::default() }, settings, events)
    }

    pub fn download_question(&self, model: &str) -> String {
        let lesson = self.opening.as_ref().and_then(|(what, _)| built_in::megabytes(what.to_str()?));
        let size = lesson.map_or(String::new(), |size| t!(", about {size} MB", size));
        t!("This needs {}{model}{size}. Download it?", hub::PREFIX, model, size)
    }

    /// Then opens what was waiting for it.
    pub fn download(&mut self, model: String, settings: &[String], events: &Sender<Event>) -> Outcome {
        let Some((what, start)) = self.opening.clone() else { return Outcome::Nothing };
        let (settings, events) = (settings.to_vec(), events.clone());
        let said = t!("looking for {}{model}…", hub::PREFIX, model);
        std::thread::spawn(move || {
            let mut shown = None;
            let downloaded = hub::download(&model, |progress| {
                let percent = Some(100 * progress.done / progress.total.max(1));
                if std::mem::replace(&mut shown, percent) != percent {
                    _ = events.send(Event::Downloading(model.clone(), progress));
                }
            });
            let opened = downloaded.and_then(|()| run::open(&what, &settings, History::Full));
            _ = events.send(Event::Opened(opened.map(Box::new), start));
        });
        Outcome::Say(said)
    }

    fn open(&mut self, start: Start, settings: &[String], events: &Sender<Event>) -> Outcome {
        let entry = &self.entries[self.selected];
        let what = entry.what.clone();
        self.opening = Some((what.clone(), start.clone()));
        let settings = settings.to_vec();
        let events = events.clone();
        std::thread::spawn(move || {
            _ = events.send(Event::Opened(run::open(&what, &settings, History::Full).map(Box::new), start));
        });
        Outcome::Say(t!("opening {}…", entry.name))
    }

    pub fn draw(&self, pen: &mut Pen) {
        library::draw(pen, &self.entries, self.selected, &self.progress);
    }
}

fn preview(what: &Path) -> Result<Preview> {
    if file::is_named_as_run(what) {
        return file::describe(what).map(|(title, about)| Preview {
            title,
            about,
            facts: vec![(t("File"), vec![what.display().to_string()])],
        });
    }
    // A large model is not opened, and need not be here, just to be listed.
    let written = run::scenario_as_written(what);
    if let Some((scenario, from)) = written.as_ref().and_then(|own| Some((own, own.model.pretrained_from()?))) {
        let download =
            what.to_str().and_then(built_in::megabytes).map(|size| t!("A download of about {size} MB, once.", size));
        return Ok(described(
            scenario,
            &what.to_str().and_then(language::of_lesson).unwrap_or_default(),
            std::iter::once(t!("Pretrained: {from}", from)).chain(download).collect(),
            Vec::new(),
        ));
    }
    let run = run::open(what, &[], History::Least)?.run;
    let setup = &run.plan.setups[0];
    let names = run.names();
    let [size, _] = setup.in_words();
    let model = std::iter::once(setup.model.config.summary()).chain(setup.can.train.then_some(size));
    let examples = setup.task.iter().flat_map(|task| task.first_lines());
    let variants = (names.len() > 1).then(|| t!("Variants: {}", names.join(", ")));
    Ok(described(&run.plan.scenario, &run.plan.translation, model.chain(variants).collect(), examples.collect()))
}

fn described(scenario: &Scenario, translation: &Catalogue, model: Vec<String>, examples: Vec<String>) -> Preview {
    let titles = scenario
        .lesson
        .iter()
        .zip(1..)
        .map(|(slide, number)| format!("{number}. {}", glossary::unmarked(translation.get(&slide.title))));
    // A lesson's titles say more to a newcomer than its model does.
    let facts = vec![(t("Lesson"), titles.collect()), (t("Model"), model), (t("First examples"), examples)];
    Preview { title: translation.get(&scenario.title).into(), about: tidy(translation.get(&scenario.about)), facts }
}
