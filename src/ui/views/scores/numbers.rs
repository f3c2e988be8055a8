//! A worked example's typed numbers, which can be edited in place.

use super::state::{Depth, ScoresTarget};
use crate::language::t;
use crate::nn::WorkedConfig;
use crate::scenario::{PanelName, TypedNumber};
use crate::text::Width;
use crate::ui::labels::{label_within, widest_label};
use crate::ui::{Landmark, Pen, Screen, window};

pub fn height(config: &WorkedConfig) -> usize {
    config.matrices().iter().map(|(_, rows)| rows.len()).max().unwrap_or(0) + 3
}

/// The row that the selected key is made from, where the inputs look at themselves.
fn input_in_use(screen: Screen) -> Option<usize> {
    let head = screen.head().filter(|head| head.query_tokens == head.key_tokens)?;
    Some(screen.selection.cell(head).1)
}

pub fn draw(pen: &mut Pen, screen: Screen, config: &WorkedConfig) {
    let theme = pen.theme;
    let cursor = screen.views.scores.number;
    let all = config.matrices();
    let editing = screen.views.scores.depth == Depth::Numbers;
    let title = if editing {
        t("Editing: type a number, or press + or -")
    } else {
        t("The numbers: q = input row × w_query, and so on")
    };
    pen.mark(Landmark::Panel(PanelName::Numbers));
    let mut pen = pen.frame(title);
    let typed = screen.typing.map(|typed| format!("{typed}_"));
    let cell_width = |matrix: usize| {
        let widest = all[matrix].1.iter().flatten().map(|value| value.to_string().len()).fold(2, usize::max);
        1 + widest.max(typed.as_ref().filter(|_| matrix == cursor.matrix).map_or(0, |typed| typed.width()))
    };
    let span = |matrix: usize| {
        let (key, rows) = &all[matrix];
        // A wider gap after the inputs shows that the names are for their rows alone.
        (cell_width(matrix) * rows[0].len()).max(key.len() + 1) + if matrix == 0 { 6 } else { 3 }
    };
    // As far to the left as keeps the cursor's matrix in sight.
    let last = cursor.matrix.min(all.len() - 1);
    let tokens = screen.head().map_or(&[][..], |head| &head.query_tokens);
    let in_use = input_in_use(screen).filter(|_| !editing);
    let names = widest_label(tokens).min(8) + 1;
    let fits = |first: usize| names + (first..=last).map(span).sum::<usize>() <= pen.width();
    let first = (0..last).find(|&first| fits(first)).unwrap_or(last);
    // The first matrix is the inputs, whose rows have names.
    let mut x = if first == 0 { 1 + names } else { 1 };
    for (matrix, (key, rows)) in all.iter().enumerate().skip(first) {
        let width = cell_width(matrix);
        let TypedNumber { row: top, column: left, .. } =
            if matrix == cursor.matrix { cursor } else { TypedNumber::default() };
        let columns = window(rows[0].len(), pen.width().saturating_sub(x + 1) / width, left);
        pen.text(x + 1, 0, key, theme.dim);
        for (row, y) in window(rows.len(), pen.height().saturating_sub(1), top).zip(1..) {
            let is_in_use = matrix == 0 && in_use == Some(row);
            if let Some(token) = tokens.get(row).filter(|_| matrix == 0) {
                pen.text(1, y, &label_within(token, names - 1), if is_in_use { theme.selected } else { theme.dim });
            }
            pen.put(x, y, "│", theme.border);
            for (slot, column) in columns.clone().enumerate() {
                let at = TypedNumber { matrix, row, column };
                let start = x + slot * width;
                let text = typed.clone().filter(|_| at == cursor).unwrap_or_else(|| rows[row][column].to_string());
                let style = if editing { theme.label(at == cursor) } else { theme.line(is_in_use) };
                pen.right(start + width, y, &text, style);
                pen.hit(start, y, width, 1, ScoresTarget::Number(at));
            }
            pen.put(x + rows[row].len() * width + 1, y, "│", theme.border);
        }
        x += span(matrix);
    }
}
