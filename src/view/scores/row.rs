//! One query against every key: score, exp, weight, and what each value adds to the context.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::working::{self, row_of};
use crate::model::{HeadTrace, Rule};
use crate::scenario::Hidden;
use crate::text::brief;
use crate::view::labels::{clipped, decimals_for, fixed, quoted, token_label};
use crate::view::widgets::strip;
use crate::view::{Hit, Pen, Scale, Screen, window};

/// A column has an entry for each key in sight, and then the total.
enum Entries {
    Numbers(Vec<String>),
    Vectors(Vec<Vec<f32>>),
    /// The weights again, as bars.
    Bars,
}

struct Column {
    title: String,
    entries: Entries,
    width: usize,
}

impl Column {
    fn numbers(title: impl Into<String>, entries: Vec<String>) -> Self {
        let title = title.into();
        Self {
            width: entries.iter().chain([&title]).map(|text| text.width()).max().unwrap_or(0),
            title,
            entries: Entries::Numbers(entries),
        }
    }

    fn vectors(title: &str, entries: Vec<Vec<f32>>) -> Self {
        Self { title: title.into(), entries: Entries::Vectors(entries), width: 0 }
    }

    /// The same with its vectors written out.
    fn spelled(&self) -> Self {
        match &self.entries {
            Entries::Vectors(rows) => Self::numbers(&self.title, spell(rows)),
            Entries::Numbers(entries) => Self::numbers(&self.title, entries.clone()),
            Entries::Bars => Self { title: String::new(), entries: Entries::Bars, width: self.width },
        }
    }
}

fn spell(rows: &[Vec<f32>]) -> Vec<String> {
    let decimals = decimals_for(rows.iter().flatten().copied()).min(2);
    let width = rows.iter().flatten().map(|value| fixed(*value, decimals).len()).max().unwrap_or(0);
    rows.iter()
        .map(|row| row.iter().map(|value| format!("{:>width$}", fixed(*value, decimals))).collect::<Vec<_>>().join(" "))
        .collect()
}

fn columns(screen: Screen, head: &HeadTrace, query: usize, keys: Range<usize>) -> Vec<Column> {
    let (no_weights, no_context) = (screen.hides(Hidden::Weights), screen.hides(Hidden::Context));
    let numbers = |title: String, of: &dyn Fn(usize) -> String, total: String| {
        let entries = keys.clone().map(of).chain([total]);
        Column::numbers(
            title,
            entries.map(|text| if no_weights && !text.is_empty() { "?".into() } else { text }).collect(),
        )
    };
    let vectors = |title: &str, of: &dyn Fn(usize) -> Vec<f32>| Column::vectors(title, keys.clone().map(of).collect());
    let unknown = |title: &str| Column::numbers(title, vec!["?".into(); keys.len()]);

    let mut columns = vec![vectors("key k", &|key| row_of(&head.keys, key))];
    for (index, (title, _)) in
        working::stages(head, query, 0).into_iter().enumerate().filter(|_| !screen.hides(Hidden::Formula))
    {
        columns.push(if no_weights {
            unknown(title)
        } else {
            vectors(title, &|key| working::stages(head, query, key).swap_remove(index).1)
        });
    }
    let (decimals, scaling) = (decimals_for(head.scores.row(query).iter().copied()), working::scaling(head));
    let seen = |key: usize, text: String, masked: &str| if head.is_masked(query, key) { masked.into() } else { text };
    if !scaling.is_empty() {
        let sums: Vec<f32> = (0..keys.end).map(|key| working::terms(head, query, key).iter().sum()).collect();
        let (title, decimals) =
            (if matches!(head.rule, Rule::Dot { .. }) { "q·k" } else { "sum" }, decimals_for(sums.iter().copied()));
        columns.push(numbers(title.into(), &|key| fixed(sums[key], decimals), String::new()));
    }
    let (exps, shift) = working::exponentials(head, query);
    let exp_title = if shift == 0.0 || no_weights { "exp".into() } else { format!("exp(s{:+})", -shift) };
    let exp = |value: f64| if value < 1e-3 { "0.000".into() } else { brief(value) };
    columns.push(numbers(
        "score".into(),
        &|key| seen(key, fixed(head.scores[(query, key)], decimals), "masked"),
        String::new(),
    ));
    columns.push(numbers(
        exp_title,
        &|key| exps.get(key).map_or("0".into(), |value| exp(*value)),
        exp(exps.iter().sum()),
    ));
    columns.push(numbers(
        "weight".into(),
        &|key| seen(key, fixed(head.weights[(query, key)], 3), "0"),
        fixed(head.weights.row(query).sum(), 3),
    ));
    columns.extend((!no_weights).then_some(Column { title: String::new(), entries: Entries::Bars, width: 0 }));
    columns.push(vectors("value", &|key| row_of(&head.values, key)));
    let products =
        keys.clone().map(|key| working::contribution(head, query, key)).chain([row_of(&head.context, query)]);
    columns.push(if no_context || no_weights {
        Column::numbers("w×value", vec!["?".into(); keys.len() + 1])
    } else {
        Column::vectors("w×value", products.collect())
    });
    columns
}

/// Writes vectors out as numbers if all of them fit, and otherwise shares the room among their strips.
fn fit(mut columns: Vec<Column>, room: usize, widest_vector: usize) -> (Vec<Column>, usize) {
    let used = |columns: &[Column], gap: usize| columns.iter().map(|column| column.width + gap).sum::<usize>();
    if widest_vector <= 8 && used(&columns.iter().map(Column::spelled).collect::<Vec<_>>(), 2) <= room + 2 {
        columns = columns.iter().map(Column::spelled).collect();
    }
    let strips = columns.iter().filter(|column| matches!(column.entries, Entries::Vectors(_))).count();
    let (gap, bars) = if strips == 0 || room >= 110 { (2, room / 16) } else { (1, 2) };
    let each = (room.saturating_sub(used(&columns, gap) + bars) + 1) / strips.max(1);
    for column in &mut columns {
        if let Entries::Vectors(rows) = &column.entries {
            column.width =
                strip::used_width(rows.first().map_or(0, Vec::len), each).max(column.title.width().min(each));
        }
    }
    // The word "context" stands under the values, and must not reach the weights' total.
    let values = columns.len() - 2;
    columns[values].width = columns[values].width.max(7);
    let spare = room.saturating_sub(used(&columns, gap));
    columns
        .iter_mut()
        .filter(|column| matches!(column.entries, Entries::Bars))
        .for_each(|column| column.width = spare.min(16));
    columns.retain(|column| column.width > 0);
    (columns, gap)
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (theme, (query, key), count) = (pen.theme, screen.selection.cell(head), head.keys.nrows());
    let name = super::head_name(screen, head, pen.width());
    let title = format!(
        "{name}{} {} (row {query}) ─ {}",
        head.row_verb(),
        quoted(&head.query_tokens[query]),
        super::formula(screen, head)
    );
    let mut inside = pen.frame(&title);
    // Besides the keys: the query, the titles, the totals, and a rule above the terms.
    let term_rows = match inside.height().saturating_sub(4) {
        room if room > count => room - count,
        room => (room / 4).min(3),
    };
    let keys = window(count, inside.height().saturating_sub(3 + term_rows + usize::from(term_rows > 0)), key);
    let table_rows = keys.len() + 3;
    table(&mut inside, screen, head, keys);
    if term_rows > 0 && table_rows + 2 < pen.height() {
        let (width, y) = (pen.width(), table_rows + 1);
        pen.repeat(0, y, width, "─", theme.border);
        pen.put(0, y, "├", theme.border);
        pen.put(width - 1, y, "┤", theme.border);
        let pair = format!(
            " {} looking at {}, term by term ",
            quoted(&head.query_tokens[query]),
            quoted(&head.key_tokens[key])
        );
        let x = pen.part(0, y, width - 1, 1).text(1, 0, &pair, theme.strong);
        let exception =
            working::exception(head).filter(|_| !screen.hides(Hidden::Formula) && !screen.hides(Hidden::Model));
        if let Some(text) = exception {
            pen.part(0, y, width - 1, 1).text(x + 1, 0, &format!(" {text} "), theme.bad);
        }
        largest_terms(&mut pen.part(2, y + 1, width.saturating_sub(4), term_rows), screen, head, (query, key));
    }
    next_token(&mut pen.footer(), screen, head, query);
}

fn table(pen: &mut Pen, screen: Screen, head: &HeadTrace, keys: Range<usize>) {
    let (theme, (query, selected), totals) = (pen.theme, screen.selection.cell(head), keys.len() + 2);
    let left = head
        .key_tokens
        .iter()
        .map(|token| token_label(token).width() + 2)
        .max()
        .unwrap_or(0)
        .clamp(10, (pen.width() / 6).max(10))
        + 1;
    let widest_vector = head.keys.ncols().max(head.values.ncols());
    let (columns, gap) =
        fit(columns(screen, head, query, keys.clone()), pen.width().saturating_sub(left), widest_vector);
    pen.text(0, 0, "query q", theme.strong);
    pen.text(0, 1, "looking at", theme.dim);
    for (key, y) in keys.clone().zip(2..) {
        pen.put(0, y, if key == selected { "▸" } else { " " }, theme.accent);
        pen.text(
            2,
            y,
            &clipped(&token_label(&head.key_tokens[key]), left - 3),
            if key == selected { theme.selected } else { theme.text },
        );
        pen.hit(0, y, usize::MAX, 1, Hit::Cell(query, key));
    }
    pen.text(0, totals, &format!("Σ of {}", head.keys.nrows()), theme.dim);
    if keys.start > 0 {
        pen.put(left - 2, 2, "↑", theme.accent);
    }
    if keys.end < head.keys.nrows() {
        pen.put(left - 2, totals - 1, "↓", theme.accent);
    }

    let (q, mut x, mut shown_dimensions) = (row_of(&head.queries, query), left, None);
    for (index, column) in columns.iter().enumerate() {
        match &column.entries {
            Entries::Numbers(entries) => {
                pen.right(x + column.width, 1, &column.title, theme.dim);
                for (entry, y) in entries.iter().zip(2..) {
                    let style = if y == totals {
                        theme.strong
                    } else if keys.start + y - 2 == selected {
                        theme.accent
                    } else {
                        theme.text
                    };
                    pen.right(x + column.width, y, entry, style);
                }
                if index == 0 {
                    pen.right(x + column.width, 0, &spell(std::slice::from_ref(&q))[0], theme.strong);
                }
            }
            Entries::Vectors(rows) => {
                pen.text(x, 1, &clipped(&column.title, column.width + gap - 1), theme.dim);
                let dimensions = window(
                    rows.first().map_or(0, Vec::len),
                    strip::capacity(pen, column.width),
                    screen.selection.dimension,
                );
                let scale = Scale::around_zero(rows.iter().flatten().copied());
                rows.iter()
                    .zip(2..)
                    .for_each(|(row, y)| strip::draw(pen, x, y, column.width, &row[dimensions.clone()], scale));
                if index == 0 && !rows.is_empty() {
                    strip::draw(pen, x, 0, column.width, &q[dimensions.clone()], Scale::around_zero(q.iter().copied()));
                    shown_dimensions = Some((x + column.width, dimensions));
                }
            }
            Entries::Bars => keys.clone().zip(2..).for_each(|(key, y)| {
                _ = strip::bar(pen, x, y, column.width, head.weights[(query, key)], theme.series(0))
            }),
        }
        if index + 2 == columns.len() {
            pen.right(x + column.width, totals, if column.width >= 9 { "context =" } else { "context" }, theme.dim);
        }
        x += column.width + gap;
    }
    if let Some((x, dimensions)) = shown_dimensions {
        let which = if dimensions.len() < q.len() {
            format!("dims {}–{} of {}", dimensions.start, dimensions.end.saturating_sub(1), q.len())
        } else {
            format!("{} dims", q.len())
        };
        let x = pen.text(x + 2, 0, &format!("{which}  − "), theme.dim);
        strip::draw(pen, x, 0, 5, &[-1.0, -0.4, 0.0, 0.4, 1.0], Scale::Signed(1.0));
        pen.text(x + 5, 0, " + each column on its own scale", theme.dim);
    }
}

/// As many of the largest terms as fit, then the rest as one number, then their sum.
fn largest_terms(pen: &mut Pen, screen: Screen, head: &HeadTrace, (query, key): (usize, usize)) {
    let theme = pen.theme;
    if screen.hides(Hidden::Weights) || screen.hides(Hidden::Formula) {
        pen.text(0, 0, "Hidden until the question is answered.", theme.dim);
        return;
    }
    let (terms, q, k) = (working::terms(head, query, key), row_of(&head.queries, query), row_of(&head.keys, key));
    let (factors, decimals) = (decimals_for(q.iter().chain(&k).copied()).min(2), decimals_for(terms.iter().copied()));
    let spelled = |dim: usize| {
        let (q, k, term) = (fixed(q[dim], factors), fixed(k[dim], factors), fixed(terms[dim], decimals));
        let Rule::Additive { v, bias, tanh } = &head.rule else { return format!("dim {dim}: {q} × {k} = {term}") };
        let bias = bias.as_ref().map_or(String::new(), |bias| format!(" + {}", fixed(bias[dim], 2)));
        format!(
            "dim {dim}: {}({q} + {k}{bias}) × {} = {term}",
            if *tanh { "tanh" } else { "" },
            fixed(v[dim], decimals_for(v.iter().copied()))
        )
        .replace("+ -", "- ")
    };
    let mut order: Vec<usize> = (0..terms.len()).collect();
    order.sort_by(|&a, &b| terms[b].abs().total_cmp(&terms[a].abs()));
    let width = order.iter().take(32).map(|&dim| spelled(dim).width() + 3).max().unwrap_or(1);
    let (sum, scaling) = (terms.iter().sum::<f32>(), working::scaling(head));
    let score = if head.is_masked(query, key) {
        ", then masked".into()
    } else if scaling.is_empty() {
        String::new()
    } else {
        format!(" {scaling} = {}", fixed(head.scores[(query, key)], 2))
    };
    let total = format!("sum {}{score}", fixed(sum, decimals));
    let (per_row, last_row) = (
        (pen.width() + 3) / width,
        pen.width().saturating_sub(total.width() + if terms.len() > 4 { 20 } else { 0 }) / width,
    );
    let count = (per_row * (pen.height() - 1) + last_row.min(per_row.saturating_sub(1))).min(terms.len());
    if count == terms.len() {
        order.sort_unstable();
    }
    for (slot, &dim) in order[..count].iter().enumerate() {
        pen.text(slot % per_row * width, slot / per_row, &spelled(dim), theme.text);
    }
    let rest: f32 = order[count..].iter().map(|&dim| terms[dim]).sum();
    let others = if count < terms.len() {
        format!("other {}: {}   ", terms.len() - count, fixed(rest, decimals))
    } else {
        String::new()
    };
    let (x, y) = if per_row == 0 { (0, 0) } else { (count % per_row * width, count / per_row) };
    let (x, y) =
        if x + others.width() + total.width() > pen.width() && y + 1 < pen.height() { (0, y + 1) } else { (x, y) };
    pen.spans(x, y, &[(others, theme.dim), (total, theme.accent)]);
}

fn next_token(pen: &mut Pen, screen: Screen, head: &HeadTrace, query: usize) {
    let (theme, look) = (pen.theme, &screen.scene.look);
    let position = head
        .first_output
        .and_then(|first| query.checked_sub(first))
        .filter(|position| *position < look.trace.probabilities.nrows());
    let (Some(task), Some(position)) = (&look.setup.task, position) else { return };
    let mut x = pen.text(0, 0, " next token ", theme.strong);
    for (id, chance) in look.trace.likeliest(position, 6) {
        let (label, cells) = (
            clipped(&token_label(task.language.vocabularies[1].token(id as u32)), 14),
            (chance * 16.0).ceil() as usize,
        );
        if x + label.width() + cells + 9 <= pen.width() {
            let right = look.trace.given && id == look.trace.output_ids[position];
            x = pen.text(x, 0, &format!(" {label} "), if right { theme.good } else { theme.text });
            pen.repeat(x, 0, cells, " ", theme.text);
            x = strip::bar(pen, x, 0, 16, chance, theme.series(0));
            x = pen.text(x, 0, &format!(" {}{} ", fixed(chance, 2), if right { " ✓" } else { "" }), theme.dim);
        }
    }
}
