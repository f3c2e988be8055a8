//! The columns of a row's table, from the keys to weight × value, and how they share the width.

use std::ops::Range;

use super::working::{self, row_of};
use crate::inspect::{HeadTrace, ScoreRule};
use crate::language::t;
use crate::scenario::{Hidden, PanelName};
use crate::text::{Width, brief};
use crate::ui::Screen;
use crate::ui::labels::{clipped, decimals_for, fixed};
use crate::ui::widgets::strip;

/// The title of the values' column, which stands just before the last.
pub const VALUE: &str = "value";

pub const WEIGHT: &str = "weight";

/// An entry for each key in sight, and then perhaps the total.
#[derive(Clone)]
pub enum ColumnBody {
    Numbers(Vec<String>),
    Vectors(Vec<Vec<f32>>),
    /// The weights again, as bars.
    Bars,
}

#[derive(Clone)]
pub struct Column {
    pub title: String,
    pub entries: ColumnBody,
    pub width: usize,
}

impl Column {
    fn numbers(title: &str, entries: Vec<String>) -> Self {
        let width = entries.iter().map(|text| text.width()).fold(t(title).width(), usize::max);
        Self { title: title.into(), entries: ColumnBody::Numbers(entries), width }
    }

    fn vectors(title: &str, entries: impl Iterator<Item = Vec<f32>>) -> Self {
        Self { title: title.into(), entries: ColumnBody::Vectors(entries.collect()), width: 0 }
    }

    fn unknown(title: &str, count: usize) -> Self {
        Self::numbers(title, vec!["?".into(); count])
    }

    fn numbers_unless(hidden: bool, title: &str, entries: impl Iterator<Item = String>) -> Self {
        if hidden { Self::unknown(title, entries.count()) } else { Self::numbers(title, entries.collect()) }
    }

    /// Its title, or a shorter one that fits.
    pub fn title_within(&self, width: usize) -> String {
        let title = t(&self.title);
        let short = title.replace("key ", "").replace("weight×", "w×").replace("×value", "×v").replace(' ', "");
        clipped(if title.width() <= width { title } else { &short }, width)
    }

    /// The same with its vectors written out.
    fn spelled(&self) -> Self {
        match &self.entries {
            ColumnBody::Vectors(rows) => Self::numbers(&self.title, spell(rows)),
            _ => self.clone(),
        }
    }
}

pub fn spell(rows: &[Vec<f32>]) -> Vec<String> {
    let decimals = decimals_for(rows.iter().flatten().copied()).min(2);
    let width = rows.iter().flatten().map(|value| fixed(*value, decimals).len()).max().unwrap_or(0);
    rows.iter()
        .map(|row| row.iter().map(|value| format!("{:>width$}", fixed(*value, decimals))).collect::<Vec<_>>().join(" "))
        .collect()
}

/// The width that `spell` gave each number of this vector.
pub fn number_width(spelled: &str) -> usize {
    let count = spelled.split_whitespace().count().max(1);
    (spelled.len() + 1) / count - 1
}

/// The keys come first; the values and their products come last.
pub fn all(screen: Screen, head: &HeadTrace, query: usize, keys: &Range<usize>) -> Vec<Column> {
    let no_scores = screen.hides_scores();
    let no_weights = screen.hides(Hidden::Weights);
    let mut columns = vec![Column::vectors(t("key k"), keys.clone().map(|key| row_of(&head.keys, key)))];
    // A minimal slide leaves out the working of what it hides.
    if !(screen.hides(Hidden::Formula) || no_scores && screen.is_minimal()) {
        // φ(q) is the same for every key.
        for (index, (title, _)) in working::stages(head, query, 0).into_iter().enumerate().skip(head.is_linear().into())
        {
            let stage = keys.clone().map(|key| working::stages(head, query, key).swap_remove(index).1);
            let title = if screen.is_minimal() && title == working::PRODUCTS { t("products") } else { title };
            columns.push(if no_scores { Column::unknown(title, keys.len()) } else { Column::vectors(title, stage) });
        }
    }
    columns.extend(scores(head, query, keys, no_scores));
    columns.extend(softmax(screen, head, query, keys));
    if !no_weights {
        columns.push(Column { title: String::new(), entries: ColumnBody::Bars, width: 0 });
    }
    if !screen.shows(PanelName::Values) || !head.has_values() {
        return columns;
    }
    columns.push(Column::vectors(VALUE, keys.clone().map(|key| row_of(&head.values, key))));
    let title = if screen.is_minimal() { t("weight×value") } else { t("w×value") };
    if no_weights || screen.hides(Hidden::Context) {
        columns.push(Column::unknown(title, keys.len() + 1));
    } else {
        let products = keys.clone().map(|key| working::contribution(head, query, key));
        columns.push(Column::vectors(title, products.chain([row_of(&head.context, query)])));
    }
    columns
}

/// From the sum of a score's terms to the score.
fn scores(head: &HeadTrace, query: usize, keys: &Range<usize>, hidden: bool) -> Vec<Column> {
    let column = |title: &str, of: &dyn Fn(usize) -> String, total: Option<String>| {
        Column::numbers_unless(hidden, title, keys.clone().map(of).chain(total))
    };
    let mut columns = Vec::new();
    if !head.adjustments.is_empty() {
        let sums: Vec<f32> = (0..keys.end).map(|key| working::terms(head, query, key).iter().sum()).collect();
        let decimals = decimals_for(sums.iter().copied());
        let title = if matches!(head.rule, ScoreRule::Dot) { "q·k" } else { t("sum") };
        columns.push(column(title, &|key| fixed(sums[key], decimals), None));
    }
    if let Some(biases) = &head.biases {
        let decimals = decimals_for(biases.row(query).iter().copied());
        let bias = |key| if head.is_masked(query, key) { String::new() } else { fixed(biases[(query, key)], decimals) };
        columns.push(column(t("bias"), &bias, None));
    }

    let decimals = decimals_for(head.scores.row(query).iter().copied());
    let score = |key| {
        if head.is_masked(query, key) {
            head.mask_word(query, key).into()
        } else {
            fixed(head.scores[(query, key)], decimals)
        }
    };
    columns.push(column(t("score"), &score, head.is_linear().then(|| fixed(head.scores.row(query).sum(), decimals))));
    columns
}

/// From a score to its weight.
fn softmax(screen: Screen, head: &HeadTrace, query: usize, keys: &Range<usize>) -> Vec<Column> {
    let hidden = screen.hides_scores() || screen.hides(Hidden::Softmax);
    let mut columns = Vec::new();
    if !(head.is_linear() || hidden && screen.is_minimal()) {
        let (exps, shift) = working::exponentials(head, query);
        let title = match (shift == 0.0 || hidden, screen.is_minimal()) {
            (true, true) => t("e^score").into(),
            (true, false) => "exp".into(),
            (false, _) => format!("exp(s{:+})", -shift),
        };
        let shown = |value: f64| match value {
            ..1e-3 => "0.000".into(),
            100.0.. => format!("{value:.0}"),
            _ => brief(value),
        };
        let exp = |key| if head.is_masked(query, key) { "0".into() } else { shown(exps[key]) };
        columns.push(Column::numbers_unless(hidden, &title, keys.clone().map(exp).chain([shown(exps.iter().sum())])));
    }

    let weight = |key| if head.is_masked(query, key) { "0".into() } else { fixed(head.weights[(query, key)], 3) };
    let total = fixed(head.weights.row(query).sum(), 3);
    columns.push(Column::numbers_unless(
        screen.hides(Hidden::Weights),
        WEIGHT,
        keys.clone().map(weight).chain([total]),
    ));
    columns
}

/// Writes vectors out as numbers if all of them fit, and otherwise shares the room among their strips.
/// Returns the gap between columns too, which is wider if `airy` and there is room.
pub fn fit(mut columns: Vec<Column>, room: usize, widest_vector: usize, airy: bool) -> (Vec<Column>, usize) {
    let used = |columns: &[Column], gap: usize| columns.iter().map(|column| column.width + gap).sum::<usize>();
    if widest_vector <= strip::MOST_SPELLED {
        let spelled: Vec<Column> = columns.iter().map(Column::spelled).collect();
        if used(&spelled, 2) <= room + 2 {
            columns = spelled;
        }
    }
    let strips = columns.iter().filter(|column| matches!(column.entries, ColumnBody::Vectors(_))).count();
    let (gap, bars) = match strips {
        0 if airy && used(&columns, 3) + room / 16 <= room => (3, room / 16),
        _ if strips == 0 || room >= 110 => (2, room / 16),
        _ => (1, 2),
    };
    let each = (room.saturating_sub(used(&columns, gap) + bars) + 1) / strips.max(1);
    for column in &mut columns {
        if let ColumnBody::Vectors(rows) = &column.entries {
            let dimensions = rows.first().map_or(0, Vec::len);
            column.width = strip::used_width(dimensions, each).max(column.title.width().min(each));
        }
    }
    if let Some(values) = columns.iter().position(|column| column.title == VALUE) {
        // The word "context" stands under the values, and must not reach the weights' total.
        columns[values].width = columns[values].width.max(t("context").len());
        // The last title has no gap to run on into, so it takes a column from the bars.
        let last = &columns[values + 1];
        if used(&columns, gap) + last.title.width() <= room + last.width + gap {
            columns[values + 1].width = last.width.max(last.title.width());
        }
    }
    let spare = room.saturating_sub(used(&columns, gap));
    if let Some(bars) = columns.iter_mut().find(|column| matches!(column.entries, ColumnBody::Bars)) {
        bars.width = spare.min(16);
    }
    columns.retain(|column| column.width > 0);
    (columns, gap)
}
