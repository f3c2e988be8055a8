//! One cell, a dimension a line.

use super::working::{self, row_of};
use crate::model::{HeadTrace, Rule};
use crate::scenario::Hidden;
use crate::view::labels::{decimals_for, fixed, quoted};
use crate::view::widgets::strip;
use crate::view::{Depth, Hit, Pen, Screen, window};

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (theme, selection, (query, key)) = (pen.theme, screen.selection, screen.selection.cell(head));
    let pair = format!("{} looking at {}", quoted(&head.query_tokens[query]), quoted(&head.key_tokens[key]));
    let title = format!("{}{pair} ─ {}", super::head_name(screen, head, pen.width()), super::formula(screen, head));
    let hidden = screen.hides(Hidden::Weights) || screen.hides(Hidden::Formula);

    // (title, numbers, which of q, k and v it is)
    let mut columns =
        vec![("query q", row_of(&head.queries, query), Some(0)), ("key k", row_of(&head.keys, key), Some(1))];
    let mut stages = if hidden { Vec::new() } else { working::stages(head, query, key) };
    if let (Rule::Additive { v, .. }, Some(last)) = (&head.rule, stages.len().checked_sub(1)) {
        stages.insert(last, ("v", v.clone()));
    }
    let terms = stages.last().map(|(_, terms)| terms.clone()).unwrap_or_default();
    columns.extend(stages.into_iter().map(|(title, numbers)| (title, numbers, None)));
    let term_column = columns.len() - 1;
    columns.push(("value", row_of(&head.values, key), Some(2)));
    columns.extend(
        (!hidden && !screen.hides(Hidden::Context)).then(|| ("w×value", working::contribution(head, query, key), None)),
    );

    let mut inside = pen.frame(&title);
    let count = head.keys.ncols().max(head.values.ncols());
    let (selected, width) =
        (selection.dimension.min(count - 1), (inside.width().saturating_sub(5) / columns.len()).min(11));
    let dimensions = window(count, inside.height().saturating_sub(2), selected);
    let (bars, largest) = (
        inside.width().saturating_sub(7 + width * columns.len()).min(40),
        terms.iter().fold(f32::MIN_POSITIVE, |most, term| most.max(term.abs())),
    );
    inside.text(1, 0, "dim", theme.dim);
    let mut end = 5;
    for (index, (title, numbers, vector)) in columns.iter().enumerate() {
        end += width;
        let chosen = selection.depth == Depth::Terms && *vector == Some(selection.vector);
        let decimals = decimals_for(numbers.iter().copied());
        let decimals = if decimals == 0 { 0 } else { decimals.max(3) };
        inside.right(end, 0, title, if chosen { theme.accent } else { theme.dim });
        for (dim, y) in dimensions.clone().zip(1..).filter(|(dim, _)| *dim < numbers.len()) {
            let style = if dim != selected {
                theme.text
            } else if chosen {
                theme.selected
            } else {
                theme.accent
            };
            inside.right(end, y, &fixed(numbers[dim], decimals), style);
            if index == term_column && !hidden {
                strip::bar(
                    &mut inside,
                    end + 1,
                    y,
                    bars,
                    numbers[dim].abs() / largest,
                    theme.series(usize::from(numbers[dim] > 0.0)),
                );
            }
        }
        if let Some(vector) = *vector {
            inside.hit(end - width, 0, width, 1, Hit::Vector(vector));
        }
        if index == term_column && !hidden {
            let (y, scaling) = (dimensions.len() + 1, working::scaling(head));
            inside.text(1, y, &format!("Σ of all {}", terms.len()), theme.dim);
            inside.right(end, y, &fixed(terms.iter().sum(), decimals), theme.strong);
            let score = if head.is_masked(query, key) {
                "masked".into()
            } else {
                format!("= score {}", fixed(head.scores[(query, key)], 3))
            };
            inside.text(end + 1, y, format!("{scaling} {score}").trim_start(), theme.strong);
            end += bars + 1;
        }
    }
    for (dim, y) in dimensions.zip(1..) {
        inside.right(
            4,
            y,
            &format!("{}{dim}", if dim == selected { "▸" } else { "" }),
            if dim == selected { theme.accent } else { theme.dim },
        );
        inside.hit(0, y, usize::MAX, 1, Hit::Dimension(dim));
    }
    let weight = if hidden { "?".into() } else { fixed(head.weights[(query, key)], 3) };
    let origin = match selection.depth {
        Depth::Terms => {
            format!(" Enter: where this number of {} comes from ", ["q", "k", "the value"][selection.vector])
        }
        _ => " Enter: go through the dimensions ".into(),
    };
    pen.footer().spans(
        0,
        0,
        &[(" weight w = ", theme.dim), (&(weight + " "), theme.accent), ("─", theme.border), (&origin, theme.dim)],
    );
}
