//! One cell, a dimension a line.

use super::state::{Depth, ScoresTarget};
use super::working::{self, row_of};
use crate::inspect::{HeadTrace, ScoreRule};
use crate::language::t;
use crate::nn::{Qkv, Role};
use crate::scenario::{Hidden, PanelName};
use crate::ui::labels::{decimals_for, fixed, pointed};
use crate::ui::widgets::strip;
use crate::ui::{Landmark, Pen, Screen, window};

/// The width of the dimensions' numbers.
const LEFT: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The query, the key or the value: Enter leads to where it came from.
    Vector(Role),
    Working,
    /// What is summed to make the score.
    Terms,
}

struct TermColumn {
    title: &'static str,
    numbers: Vec<f32>,
    kind: Kind,
}

impl TermColumn {
    fn decimals(&self) -> usize {
        match decimals_for(self.numbers.iter().copied()) {
            0 => 0,
            decimals => decimals.max(3),
        }
    }
}

fn columns(screen: Screen, head: &HeadTrace) -> Vec<TermColumn> {
    let (query, key) = screen.selection.cell(head);
    let mut columns = Vec::new();
    let mut add = |title, numbers, kind| columns.push(TermColumn { title, numbers, kind });
    add(t("query q"), row_of(&head.queries, query), Kind::Vector(Role::Query));
    add(t("key k"), row_of(&head.keys, key), Kind::Vector(Role::Key));
    let mut stages = working::stages(head, query, key);
    if !screen.hides_working()
        && let Some((title, terms)) = stages.pop()
    {
        for (title, numbers) in stages {
            add(title, numbers, Kind::Working);
        }
        if let ScoreRule::Additive { v, .. } = &head.rule {
            add("v", v.clone(), Kind::Working);
        }
        add(title, terms, Kind::Terms);
    }
    if !head.has_values() {
        return columns;
    }
    add(t("value"), row_of(&head.values, key), Kind::Vector(Role::Value));
    if !screen.hides_working() && !screen.hides(Hidden::Context) {
        add(t("w×value"), working::contribution(head, query, key), Kind::Working);
    }
    columns
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let name = super::head_name(screen, head, pen.width());
    let title = format!("{name}{} ─ {}", super::pair(screen, head), super::formula(screen, head));
    pen.mark(Landmark::Panel(PanelName::Terms));
    table(&mut pen.frame(&title), screen, head);

    let theme = pen.theme;
    let selection = screen.selection;
    let weight = if screen.hides_working() { "?".into() } else { fixed(head.weights[selection.cell(head)], 3) };
    let advice = match screen.views.scores.depth {
        Depth::Terms => {
            t!(
                " Enter: where this number of {} comes from ",
                Qkv { query: "q", key: "k", value: t("the value") }[screen.selection.vector]
            )
        }
        _ => t(" Enter: go through the dimensions ").into(),
    };
    let spans =
        [(t(" weight w = "), theme.dim), (&(weight + " "), theme.accent), ("─", theme.border), (&advice, theme.dim)];
    pen.footer().spans(0, 0, &spans);
}

fn table(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    let selection = screen.selection;
    let columns = columns(screen, head);
    let selected = screen.selection.dimension.min(head.dimensions() - 1);
    let dimensions = window(head.dimensions(), pen.height().saturating_sub(2), selected);
    let width = (pen.width().saturating_sub(LEFT) / columns.len()).min(11);
    let bar = pen.width().saturating_sub(LEFT + width * columns.len() + 2).min(40);
    pen.text(1, 0, t("dim"), theme.dim);
    let mut end = LEFT;
    for column in &columns {
        end += width;
        let chosen = screen.views.scores.depth == Depth::Terms && column.kind == Kind::Vector(screen.selection.vector);
        let numbers = &column.numbers;
        let decimals = column.decimals();
        let lines = dimensions.clone().zip(1..).filter(|(dim, _)| *dim < numbers.len());
        pen.right(end, 0, column.title, if chosen { theme.accent } else { theme.dim });
        for (dim, y) in lines.clone() {
            let style = if chosen { theme.label(dim == selected) } else { theme.line(dim == selected) };
            pen.right(end, y, &fixed(numbers[dim], decimals), style);
        }
        match column.kind {
            Kind::Vector(which) => pen.hit(end - width, 0, width, 1, ScoresTarget::Vector(which)),
            Kind::Working => {}
            Kind::Terms => {
                let largest = numbers.iter().fold(f32::MIN_POSITIVE, |most, term| most.max(term.abs()));
                for (dim, y) in lines {
                    let style = theme.series(usize::from(numbers[dim] > 0.0));
                    strip::bar(pen, end + 1, y, bar, numbers[dim].abs() / largest, style);
                }
                total(&mut pen.below(dimensions.len() + 1), end, column, head, selection.cell(head));
                end += bar + 1;
            }
        }
    }
    for (dim, y) in dimensions.zip(1..) {
        pen.right(LEFT - 1, y, &pointed(dim, dim == selected), if dim == selected { theme.accent } else { theme.dim });
        pen.hit(0, y, usize::MAX, 1, ScoresTarget::Dimension(dim));
    }
}

/// The sum of the terms, ending at column `end`, and the score that it makes.
fn total(pen: &mut Pen, end: usize, terms: &TermColumn, head: &HeadTrace, (query, key): (usize, usize)) {
    let theme = pen.theme;
    pen.text(1, 0, &t!("Σ of all {}", terms.numbers.len()), theme.dim);
    pen.right(end, 0, &fixed(terms.numbers.iter().sum(), terms.decimals()), theme.strong);
    let score = if head.is_masked(query, key) {
        head.mask_word(query, key).into()
    } else {
        t!("= score {}", fixed(head.scores[(query, key)], 3))
    };
    pen.text(end + 1, 0, format!("{} {score}", working::scaling(head, (query, key))).trim_start(), theme.strong);
}
