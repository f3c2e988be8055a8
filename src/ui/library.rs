//! The library: the course, the scenarios in this folder, and recent runs.

use std::path::PathBuf;

use ratatui::layout::Layout;

use super::{Hit, Pen, chrome, rows_or_rest, split_left, window};

#[derive(Clone, Debug)]
pub struct LibraryEntry {
    pub section: &'static str,
    pub name: String,
    /// What opens it.
    pub what: PathBuf,
    /// None until it has been read.
    pub preview: Option<Result<Preview, String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub title: String,
    pub about: String,
    /// (heading, lines)
    pub facts: Vec<(&'static str, Vec<String>)>,
}

pub fn draw(pen: &mut Pen, entries: &[LibraryEntry], selected: usize, hints: &[(&str, &str)]) {
    let theme = pen.theme;
    let [title, body, keys] = Layout::vertical([1, 0, 1].map(rows_or_rest)).areas(pen.area());
    pen.at(title).spans(
        1,
        0,
        &[("attnlab", theme.accent), ("  Watch attention learn. Start with the first entry.", theme.text)],
    );
    chrome::hints(&mut pen.at(keys), hints);
    let [left, right] = split_left(body, (pen.width() / 3).clamp(24, 44));
    list(&mut pen.at(left).frame("Library"), entries, selected);

    let entry = &entries[selected];
    let mut pen = pen.at(right);
    let title =
        entry.preview.as_ref().and_then(|preview| preview.as_ref().ok()).map_or(&entry.name, |preview| &preview.title);
    let mut inside = pen.frame(title);
    let top = usize::from(inside.height() > 16);
    let width = inside.width().saturating_sub(2).min(100);
    let mut pen = inside.part(1, top, width, usize::MAX);
    match &entry.preview {
        None => _ = pen.text(0, 0, "Reading…", theme.dim),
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

fn list(pen: &mut Pen, entries: &[LibraryEntry], selected: usize) {
    #[derive(PartialEq)]
    enum ListLine {
        Blank,
        Heading(&'static str),
        LibraryEntry(usize),
    }
    let mut lines = vec![ListLine::Heading(entries[0].section)];
    for (index, entry) in entries.iter().enumerate() {
        if index > 0 && entries[index - 1].section != entry.section {
            lines.extend([ListLine::Blank, ListLine::Heading(entry.section)]);
        }
        lines.push(ListLine::LibraryEntry(index));
    }
    let theme = pen.theme;
    let at = lines.iter().position(|line| *line == ListLine::LibraryEntry(selected)).unwrap_or(0);
    let shown = window(lines.len(), pen.height(), at);
    for (y, line) in lines[shown.clone()].iter().enumerate() {
        match *line {
            ListLine::Blank => {}
            ListLine::Heading(heading) => _ = pen.text(1, y, heading, theme.dim),
            ListLine::LibraryEntry(index) => {
                let pointer = if index == selected { "▸" } else { " " };
                pen.text(1, y, &format!("{pointer} {} ", entries[index].name), theme.label(index == selected));
                pen.hit(0, y, usize::MAX, 1, Hit::Entry(index));
            }
        }
    }
    if shown.end < lines.len() {
        pen.right(pen.width(), pen.height().saturating_sub(1), "↓", theme.accent);
    }
}
