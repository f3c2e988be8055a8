//! A worked example's typed numbers, which can be edited in place.

use unicode_width::UnicodeWidthStr;

use crate::scenario::{Score, WorkedSpec};
use crate::view::{Depth, Hit, Pen, Screen, window};

/// Each matrix under its key. One that the file leaves out is the identity.
pub fn matrices(spec: &WorkedSpec) -> Vec<(&'static str, Vec<Vec<f32>>)> {
    let identity =
        |size: usize| (0..size).map(|row| (0..size).map(|column| f32::from(row == column)).collect()).collect();
    let (inputs, memory) = (spec.inputs[0].len(), spec.memory()[0].len());
    let projections =
        [("w_query", &spec.w_query, inputs), ("w_key", &spec.w_key, memory), ("w_value", &spec.w_value, memory)];
    let mut all = vec![("inputs", spec.inputs.clone())];
    all.extend(spec.memory.clone().map(|memory| ("memory", memory)));
    all.extend(projections.map(|(key, typed, size)| (key, typed.clone().unwrap_or_else(|| identity(size)))));
    all.extend(spec.v.clone().filter(|_| spec.score() == Score::Additive).map(|v| ("v", vec![v])));
    all
}

/// The setting that changes one number. It names only that number where it can, so that quick edits do not undo each other.
pub fn setting(spec: &WorkedSpec, [matrix, row, column]: [usize; 3], value: f32) -> Option<String> {
    let (key, mut rows) = matrices(spec).into_iter().nth(matrix)?;
    *rows.get_mut(row)?.get_mut(column)? = value;
    let left_out = [("w_query", &spec.w_query), ("w_key", &spec.w_key), ("w_value", &spec.w_value)]
        .iter()
        .any(|(name, typed)| *name == key && typed.is_none());
    Some(match key {
        "v" => format!("model.v.{column}={value}"),
        _ if left_out => format!("model.{key}={rows:?}"),
        _ => format!("model.{key}.{row}.{column}={value}"),
    })
}

pub fn height(spec: &WorkedSpec) -> usize {
    matrices(spec).iter().map(|(_, rows)| rows.len()).max().unwrap_or(0) + 3
}

pub fn draw(pen: &mut Pen, screen: Screen, spec: &WorkedSpec) {
    let (theme, editing, cursor, all) =
        (pen.theme, screen.selection.depth == Depth::Numbers, screen.selection.number, matrices(spec));
    let mut pen = pen.frame(if editing {
        "Editing: type a number, or press + or -"
    } else {
        "The numbers: q = input row × w_query, and so on. e edits them"
    });
    let text = |at: [usize; 3], value: f32| {
        screen.typing.filter(|_| at == cursor).map_or(value.to_string(), |typed| format!("{typed}_"))
    };
    let cell = |matrix: usize| {
        all[matrix]
            .1
            .iter()
            .flatten()
            .map(|value| value.to_string().len())
            .chain(screen.typing.filter(|_| matrix == cursor[0]).map(|typed| typed.width() + 1))
            .max()
            .unwrap_or(0)
            .max(2)
            + 1
    };
    let span = |matrix: usize| (cell(matrix) * all[matrix].1[0].len()).max(all[matrix].0.len() + 1) + 3;
    let first = (0..=cursor[0].min(all.len() - 1))
        .find(|&first| (first..=cursor[0].min(all.len() - 1)).map(span).sum::<usize>() <= pen.width())
        .unwrap_or(cursor[0]);
    let mut x = 1;
    for (matrix, (key, rows)) in all.iter().enumerate().skip(first) {
        let (width, here) = (cell(matrix), if matrix == cursor[0] { cursor } else { [0; 3] });
        pen.text(x + 1, 0, key, theme.dim);
        for (row, y) in window(rows.len(), pen.height().saturating_sub(1), here[1]).zip(1..) {
            pen.put(x, y, "│", theme.border);
            for (slot, column) in
                window(rows[row].len(), pen.width().saturating_sub(x + 1) / width, here[2]).enumerate()
            {
                let (at, end) = ([matrix, row, column], x + (slot + 1) * width);
                pen.right(
                    end,
                    y,
                    &text(at, rows[row][column]),
                    if editing && at == cursor { theme.selected } else { theme.text },
                );
                pen.hit(end - width, y, width, 1, Hit::Number(at));
            }
            pen.put(x + rows[row].len() * width + 1, y, "│", theme.border);
        }
        x += span(matrix);
    }
}
