//! What lies over a view: the help, a prompt with its completions, and messages.

use unicode_width::UnicodeWidthStr;

use super::pen::wrap;
use super::{Pen, window};

/// (heading, [(keys, what they do)])
pub type HelpSection = (&'static str, Vec<(String, &'static str)>);

/// Returns how far it can scroll.
pub fn help(pen: &mut Pen, sections: &[HelpSection], scroll: usize) -> usize {
    const COLUMN: usize = 58;
    let theme = pen.theme;
    let lines: Vec<(&str, &str)> = sections
        .iter()
        .flat_map(|(heading, keys)| {
            [("", *heading)].into_iter().chain(keys.iter().map(|(key, does)| (key.as_str(), *does))).chain([("", "")])
        })
        .collect();
    let columns = (pen.width().saturating_sub(4) / COLUMN).clamp(1, 3);
    let rows = lines.len().div_ceil(columns);
    let (width, height) = ((columns * COLUMN + 4).min(pen.width()), (rows + 2).min(pen.height()));
    let mut popup = pen.part((pen.width() - width) / 2, (pen.height() - height) / 2, width, height);
    popup.clear();
    let most = rows.saturating_sub(height.saturating_sub(2));
    let mut inside = popup.frame("All keys");
    for (column, lines) in lines.chunks(rows).enumerate() {
        for (y, (key, does)) in lines.iter().skip(scroll.min(most)).enumerate() {
            let x = 1 + column * COLUMN;
            inside.text(x + 1, y, key, theme.accent);
            inside.text(
                if key.is_empty() { x } else { x + 14 },
                y,
                does,
                if key.is_empty() { theme.strong } else { theme.text },
            );
        }
    }
    popup.footer().text(0, 0, if most > 0 { " ↑↓ scroll · Esc closes " } else { " Esc closes " }, theme.accent);
    most
}

/// A message that ends on row `last`, over as many rows as it needs.
pub fn message(pen: &mut Pen, last: usize, text: &str, is_error: bool) {
    let (lines, style) =
        (wrap(text, pen.width().saturating_sub(2)), if is_error { pen.theme.bad } else { pen.theme.accent });
    let mut pen = pen.part(0, (last + 1).saturating_sub(lines.len().min(6)), usize::MAX, lines.len().min(6));
    pen.clear();
    lines.iter().enumerate().for_each(|(y, line)| _ = pen.text(1, y, line, style));
}

pub struct Prompt<'a> {
    pub title: &'a str,
    pub advice: &'a str,
    pub typed: &'a tui_input::Input,
    /// (usage, what it does)
    pub completions: &'a [(String, &'a str)],
    pub chosen: usize,
}

/// A box that ends on row `last`. Returns where the cursor belongs.
pub fn prompt(pen: &mut Pen, last: usize, prompt: &Prompt) -> (u16, u16) {
    let (theme, listed) = (pen.theme, prompt.completions.len().min(last.saturating_sub(4)).min(10));
    let mut popup = pen.part(0, (last + 1).saturating_sub(listed + 3), usize::MAX, listed + 3);
    popup.clear();
    popup.frame(prompt.title);
    popup.footer().text(0, 0, &format!(" {} ", prompt.advice), theme.dim);
    let mut inside = popup.inside();
    for (y, index) in window(prompt.completions.len(), listed, prompt.chosen).enumerate() {
        let (usage, does) = &prompt.completions[index];
        inside.text(2, y, usage, if index == prompt.chosen { theme.selected } else { theme.accent });
        inside.text(25, y, does, theme.dim);
    }
    inside.put(0, listed, ">", theme.accent);
    let (before, room) = (
        prompt.typed.value().chars().take(prompt.typed.cursor()).collect::<String>(),
        inside.width().saturating_sub(4),
    );
    let skipped = before.char_indices().map(|(at, _)| at).find(|at| before[*at..].width() <= room).unwrap_or(0);
    inside.text(2, listed, &prompt.typed.value()[skipped..], theme.text);
    let cursor = inside.rect(2 + crate::text::printable(&before[skipped..]).width(), listed, 1, 1);
    (cursor.x, cursor.y)
}
