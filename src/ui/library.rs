//! The library: the course, the scenarios in this folder, and recent runs.

use crate::language::{self, t};
use crate::pretrained::hub::{Downloading, PREFIX};
use crate::scenario::built_in;
use crate::text::bytes;
use std::path::PathBuf;

use ratatui::layout::Layout;

use super::{Hit, Pen, chrome, rows_or_rest, split_left, window};
use crate::lesson::progress::{CourseProgress, LessonProgress};

#[derive(Clone, Debug)]
pub struct LibraryEntry {
    pub section: &'static str,
    pub name: String,
    /// What opens it.
    pub what: PathBuf,
    /// For a lesson of the course.
    pub minutes: Option<usize>,
    /// None until it has been read.
    pub preview: Option<Result<Preview, String>>,
}

impl LibraryEntry {
    pub fn progress<'a>(&self, all: &'a CourseProgress) -> Option<&'a LessonProgress> {
        self.minutes.and(all.get(&self.name))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub title: String,
    pub about: String,
    /// (heading, lines)
    pub facts: Vec<(&'static str, Vec<String>)>,
}

pub fn draw(pen: &mut Pen, entries: &[LibraryEntry], selected: usize, progress: &CourseProgress) {
    let theme = pen.theme;
    let [title, body, keys] = Layout::vertical([1, 0, 1].map(rows_or_rest)).areas(pen.area());
    pen.at(title).spans(
        1,
        0,
        &[
            ("attnlab", theme.accent),
            (t("  Watch attention learn. Start at the top: the core takes two hours."), theme.text),
        ],
    );
    let entry = &entries[selected];
    let left_at = entry.progress(progress).filter(|lesson| !lesson.finished);
    let open = left_at.map_or(t("open").into(), |lesson| t!("go on from slide {}", lesson.slide.saturating_add(1)));
    let mut hints = vec![("↑↓", t("choose")), ("Enter", open.as_str())];
    hints.extend(left_at.map(|_| ("R", t("start afresh"))));
    hints.extend([("i", t("glossary")), ("q", t("quit")), ("?", t("help"))]);
    chrome::hints(&mut pen.at(keys), &hints);
    let [left, right] = split_left(body, (pen.width() / 3).clamp(40, 46).min(pen.width() - 24));
    list(&mut pen.at(left).frame(t("Library")), entries, selected, progress);

    let mut pen = pen.at(right);
    let title =
        entry.preview.as_ref().and_then(|preview| preview.as_ref().ok()).map_or(&entry.name, |preview| &preview.title);
    let mut inside = pen.frame(title);
    let top = usize::from(inside.height() > 16);
    let width = inside.width().saturating_sub(2).min(100);
    let mut pen = inside.part(1, top, width, usize::MAX);
    match &entry.preview {
        None => _ = pen.text(0, 0, t("Reading…"), theme.dim),
        Some(Err(problem)) => _ = pen.paragraph(0, problem, theme.bad),
        Some(Ok(preview)) => {
            let mut y = pen.paragraph(0, &preview.about, theme.text);
            for (heading, lines) in preview.facts.iter().filter(|(_, lines)| !lines.is_empty()) {
                pen.text(0, y + 1, heading, theme.accent);
                y = lines.iter().fold(y + 2, |y, line| pen.paragraph(y, line, theme.text));
            }
        }
    }
}

fn list(pen: &mut Pen, entries: &[LibraryEntry], selected: usize, progress: &CourseProgress) {
    #[derive(PartialEq)]
    enum ListLine {
        Blank,
        Heading(&'static str),
        LibraryEntry(usize),
    }
    let mut lines = vec![ListLine::Heading(entries[0].section)];
    for (index, entry) in entries.iter().enumerate() {
        if index > 0 && entries[index - 1].section != entry.section {
            lines.extend((entry.minutes.is_none() || pen.height() >= 28).then_some(ListLine::Blank));
            lines.push(ListLine::Heading(entry.section));
        }
        lines.push(ListLine::LibraryEntry(index));
    }
    let theme = pen.theme;
    let at = lines.iter().position(|line| *line == ListLine::LibraryEntry(selected)).unwrap_or(0);
    let shown = window(lines.len(), pen.height(), at);
    for (y, line) in lines[shown.clone()].iter().enumerate() {
        match *line {
            ListLine::Blank => {}
            ListLine::Heading(heading) => _ = pen.text(1, y, t(heading), theme.dim),
            ListLine::LibraryEntry(index) => {
                let pointer = if index == selected { "▸" } else { " " };
                pen.text(1, y, &format!("{pointer} {} ", entries[index].name), theme.label(index == selected));
                standing(&mut pen.part(18, y, usize::MAX, 1), &entries[index], progress);
                pen.hit(0, y, usize::MAX, 1, Hit::Entry(index));
            }
        }
    }
    if shown.end < lines.len() {
        pen.right(pen.width(), pen.height().saturating_sub(1), "↓", theme.accent);
    }
}

/// A lesson's minutes, then a tick or the slide reached, and the score.
fn standing(pen: &mut Pen, entry: &LibraryEntry, progress: &CourseProgress) {
    let theme = pen.theme;
    let Some(minutes) = entry.minutes else { return };
    if language::lacks_lesson(&entry.name) {
        pen.text(0, 0, language::ENGLISH, theme.accent);
    }
    let pen = &mut pen.part(if language::current().code == language::ENGLISH { 0 } else { 3 }, 0, usize::MAX, 1);
    let Some(lesson) = entry.progress(progress) else {
        let download = built_in::megabytes(&entry.name).map_or(String::new(), |size| t!(" · ↓ {size} MB", size));
        pen.text(0, 0, &t!("{minutes} min{download}", minutes, download), theme.dim);
        return;
    };
    let place = if lesson.finished {
        ("✓".into(), theme.good)
    } else {
        (format!("{}/{}", lesson.slide.saturating_add(1), lesson.slides), theme.accent)
    };
    let x = pen.spans(0, 0, &[(t!("{minutes} min ", minutes), theme.dim), place]);
    if !lesson.answers.is_empty() {
        let scores = [t!("{} of {} right", lesson.right, lesson.answers.len()), t!("{} right", lesson.right)];
        pen.first_that_fits(x + 1, 0, &scores, theme.dim);
    }
}

/// A line with a progress bar.
pub fn downloading(model: &str, Downloading { done, total }: Downloading) -> String {
    const BAR: usize = 16;
    let filled = (BAR as u64 * done.min(total) / total.max(1)) as usize;
    let [done, total] = [done, total].map(|count| bytes(count as usize));
    format!("{}{} {done} of {total}, {PREFIX}{model}", "━".repeat(filled), "─".repeat(BAR - filled))
}
