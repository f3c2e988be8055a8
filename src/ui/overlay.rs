//! What lies over a view: the help, a prompt with its completions, and messages.

use super::{Pen, window};
use crate::language::t;
use crate::text::{Width, wrap};

#[derive(Clone)]
pub struct HelpLine {
    /// Empty for a heading.
    pub keys: &'static str,
    pub name: &'static str,
    pub does: &'static str,
}

/// With what each key does if that all fits, or else with its command's name. Returns how far it can scroll.
pub fn help(pen: &mut Pen, lines: &[HelpLine], scroll: usize, has_more: bool) -> usize {
    let theme = pen.theme;
    let room = pen.height().saturating_sub(2);
    let in_full = has_more || (pen.width().saturating_sub(3) / 56) * room >= lines.len();
    let column_width = if in_full { 56 } else { 25 };
    let columns = lines.len().div_ceil(room.max(1)).min(pen.width().saturating_sub(3) / column_width).max(1);
    let rows = lines.len().div_ceil(columns);
    let width = (columns * column_width + 4).min(pen.width());
    let height = (rows + 2).min(pen.height());
    let mut popup = pen.part((pen.width() - width) / 2, (pen.height() - height) / 2, width, height);
    popup.clear();
    let most = rows.saturating_sub(room);
    let mut inside = popup.frame(t("Help"));
    for (column, lines) in lines.chunks(rows).enumerate() {
        let mut pen = inside.part(1 + column * column_width, 0, column_width, usize::MAX);
        for (y, line) in lines.iter().skip(scroll.min(most)).enumerate() {
            if line.keys.is_empty() {
                pen.text(0, y, t(line.name), theme.strong);
            } else {
                let x = (pen.text(1, y, line.keys, theme.accent) + 1).max(if in_full { 13 } else { 7 });
                pen.text(x, y, t(&if in_full { line.does.into() } else { line.name.replace('-', " ") }), theme.text);
            }
        }
    }
    let advice = t!(
        "{}{} Esc closes ",
        if most > 0 { t(" ↑↓ scroll ·") } else { "" },
        if has_more {
            t(" ? shows every key ·")
        } else if in_full {
            ""
        } else {
            t(" : describes each command ·")
        }
    );
    popup.footer().text(0, 0, &advice, theme.accent);
    most
}

/// The first examples of a file, and all that was said on reading it.
pub fn data(pen: &mut Pen, examples: &[String], notices: &[String]) {
    let theme = pen.theme;
    let width = pen.width().min(110);
    let room = width.saturating_sub(6);
    let mut lines = vec![(t("The first examples, as they were read:").into(), theme.dim)];
    for example in examples {
        lines.extend(wrap(example, room).into_iter().take(3).map(|line| (format!("  {line}"), theme.strong)));
    }
    lines.push((String::new(), theme.text));
    for notice in notices {
        let marks = std::iter::once("• ").chain(std::iter::repeat("  "));
        lines.extend(marks.zip(wrap(notice, room)).map(|(mark, line)| (format!("{mark}{line}"), theme.text)));
    }
    let mut popup = pen.middle(width, (lines.len() + 2).min(pen.height()));
    popup.clear();
    let mut inside = popup.frame(t("What was read"));
    let more = if lines.len() > inside.height() { t(" `attnlab check` prints the rest ·") } else { "" };
    for (y, (line, style)) in lines.iter().enumerate() {
        inside.text(1, y, line, *style);
    }
    popup.footer().text(0, 0, &t!("{more} any key goes on · :data shows this again ", more), theme.accent);
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

impl Message {
    pub fn said(text: String) -> Self {
        Self { text, is_error: false }
    }

    pub fn error(text: String) -> Self {
        Self { text, is_error: true }
    }
}

/// A message that ends on row `last`, over as many rows as it needs.
pub fn message(pen: &mut Pen, last: usize, text: &str, is_error: bool) {
    let lines = wrap(text, pen.width().saturating_sub(2));
    let style = if is_error { pen.theme.bad } else { pen.theme.accent };
    let mut pen = pen.part(0, (last + 1).saturating_sub(lines.len().min(6)), usize::MAX, lines.len().min(6));
    pen.clear();
    for (y, line) in lines.iter().enumerate() {
        pen.text(1, y, line, style);
    }
}

pub struct PromptBox<'a> {
    pub title: &'a str,
    pub advice: &'a str,
    pub typed: &'a tui_input::Input,
    /// (usage, what it does)
    pub completions: &'a [(&'a str, &'a str)],
    pub chosen: usize,
}

/// A box that ends on row `last`. Returns where the cursor belongs.
pub fn prompt(pen: &mut Pen, last: usize, prompt: &PromptBox) -> (u16, u16) {
    let theme = pen.theme;
    let listed = prompt.completions.len().min(last.saturating_sub(4)).min(10);
    let mut popup = pen.part(0, (last + 1).saturating_sub(listed + 3), usize::MAX, listed + 3);
    popup.clear();
    popup.frame(prompt.title);
    popup.footer().text(0, 0, &format!(" {} ", prompt.advice), theme.dim);
    let mut inside = popup.inside();
    for (y, index) in window(prompt.completions.len(), listed, prompt.chosen).enumerate() {
        let (usage, does) = &prompt.completions[index];
        inside.text(2, y, usage, if index == prompt.chosen { theme.selected } else { theme.accent });
        inside.text(25, y, t(does), theme.dim);
    }
    inside.put(0, listed, ">", theme.accent);
    let before = prompt.typed.value().chars().take(prompt.typed.cursor()).collect::<String>();
    let room = inside.width().saturating_sub(4);
    let skipped = before.char_indices().map(|(at, _)| at).find(|at| before[*at..].width() <= room).unwrap_or(0);
    inside.text(2, listed, &prompt.typed.value()[skipped..], theme.text);
    let cursor = inside.rect(2 + crate::text::printable(&before[skipped..]).width(), listed, 1, 1);
    (cursor.x, cursor.y)
}
