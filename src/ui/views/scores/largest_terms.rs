//! One score in a few lines: as many of its largest terms as fit, then the rest as one number, then their sum.

use super::working::{self, row_of};
use crate::inspect::{HeadTrace, ScoreRule};
use crate::language::{counted, t};
use crate::text::Width;
use crate::ui::Pen;
use crate::ui::labels::{decimals_for, fixed};

const GAP: usize = 3;
/// For "other 61: -0.42".
const ROOM_FOR_THE_REST: usize = 20;

pub fn draw(pen: &mut Pen, head: &HeadTrace, (query, key): (usize, usize)) {
    let theme = pen.theme;
    let terms = working::terms(head, query, key);
    let decimals = decimals_for(terms.iter().copied());
    let factors = speller(head, query, key);
    let spelled = |dim: usize| t!("dim {dim}: {} = {}", factors(dim), fixed(terms[dim], decimals), dim);
    let total = t!("sum {}{}", fixed(terms.iter().sum(), decimals), way_to_score(head, query, key));

    let mut order: Vec<usize> = (0..terms.len()).collect();
    order.sort_by(|&a, &b| terms[b].abs().total_cmp(&terms[a].abs()));
    let width = order.iter().take(32).map(|&dim| spelled(dim).width() + GAP).max().unwrap_or(1);
    let per_line = (pen.width() + GAP) / width;
    let kept_free = total.width() + if terms.len() > 4 { ROOM_FOR_THE_REST } else { 0 };
    let on_last_line = (pen.width().saturating_sub(kept_free) / width).min(per_line.saturating_sub(1));
    let count = (per_line * (pen.height() - 1) + on_last_line).min(terms.len());
    if count == terms.len() {
        order.sort_unstable();
    }
    let (shown, rest) = order.split_at(count);
    let place = |slot: usize| if per_line == 0 { (0, 0) } else { (slot % per_line * width, slot / per_line) };
    for (slot, &dim) in shown.iter().enumerate() {
        let (x, y) = place(slot);
        pen.text(x, y, &spelled(dim), theme.text);
    }

    let others = match rest.len() {
        0 => String::new(),
        count if shown.is_empty() => format!("{}, ", counted(count, "term")),
        count => t!("other {count}: {}   ", fixed(rest.iter().map(|&dim| terms[dim]).sum(), decimals), count),
    };
    let (mut x, mut y) = place(count);
    if x + others.width() + total.width() > pen.width() && y + 1 < pen.height() {
        x = 0;
        y += 1;
    }
    pen.spans(x, y, &[(others, theme.dim), (total, theme.accent)]);
}

/// Writes out what one dimension's term is made of.
fn speller(head: &HeadTrace, query: usize, key: usize) -> impl Fn(usize) -> String {
    let [queries, keys] = head.factors().unwrap_or([&head.queries, &head.keys]);
    let q = row_of(queries, query);
    let k = row_of(keys, key);
    let decimals = decimals_for(q.iter().chain(&k).copied()).min(2);
    move |dim| {
        let q = fixed(q[dim], decimals);
        let k = fixed(k[dim], decimals);
        let ScoreRule::Additive { v, bias, tanh } = &head.rule else { return format!("{q} × {k}") };
        let bias = bias.as_ref().map_or(String::new(), |bias| format!(" + {}", fixed(bias[dim], 2)));
        let squash = if *tanh { "tanh" } else { "" };
        let v = fixed(v[dim], decimals_for(v.iter().copied()));
        format!("{squash}({q} + {k}{bias}) × {v}").replace("+ -", "- ")
    }
}

/// What becomes of the sum; nothing if it is the score already.
fn way_to_score(head: &HeadTrace, query: usize, key: usize) -> String {
    match working::scaling(head, (query, key)).as_str() {
        _ if head.is_masked(query, key) => t(", then masked").into(),
        "" => String::new(),
        scaling => format!(" {scaling} = {}", fixed(head.scores[(query, key)], 2)),
    }
}
