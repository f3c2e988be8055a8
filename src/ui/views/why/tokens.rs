//! Which tokens mattered, beside where the selected head looked. The two need not agree.

use itertools::Itertools;

use super::Extent;
use super::parts::name;
use crate::inspect::{Attributions, Explanation};
use crate::language::t;
use crate::nn::{Part, Side, Site};
use crate::scenario::{Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{fixed, short_weight, signed};
use crate::ui::widgets::strip;
use crate::ui::{HIDDEN, Landmark, Pen, Scale, Screen, label_within, split_bottom, token_label};

const WIDEST_TOKEN: usize = 14;
const MOST_LINES: usize = 4;

pub fn draw(pen: &mut Pen, screen: Screen, explanation: &Explanation) {
    let title = t("Which tokens mattered");
    pen.mark(Landmark::Panel(PanelName::Parts));
    let attributions = match &screen.snapshot.details.sweeps.attributions {
        _ if screen.hides(Hidden::Weights) => return pen.empty_frame(title, t(HIDDEN)),
        None => return pen.empty_frame(title, t("Working it out…")),
        Some(Err(problem)) => return pen.empty_frame(title, problem),
        Some(Ok(attributions)) => attributions,
    };
    let tokenizer = &screen.snapshot.inspection.setup.tokenizer;
    let tokens = attributions
        .tokens
        .iter()
        .map(|&(id, value)| (tokenizer.token(Side::Source, id as usize), value))
        .collect_vec();
    let scale = Scale::around_zero(tokens.iter().map(|(_, value)| *value));
    let [top, bottom] = split_bottom(pen.area(), 1);
    let mut own = pen.at(top);
    let mut inside = own.frame(title);
    let mut inside = inside.padded();
    let lines = on_the_text(&mut inside, &tokens, tokenizer.gap(Side::Source), scale);
    list(&mut inside.below(lines + 1), screen, explanation, &tokens);
    strip::legend(&mut own.footer(), 0, 0, scale);
    sum(&mut pen.at(bottom), attributions);
}

/// Returns how many lines it took.
fn on_the_text(pen: &mut Pen, tokens: &[(&str, f32)], gap: &str, scale: Scale) -> usize {
    let (mut x, mut y) = (0, 0);
    for &(token, value) in tokens {
        let text = token_label(token).replace('␣', " ");
        if x + text.width() > pen.width() {
            (x, y) = (0, y + 1);
        }
        if y == MOST_LINES {
            return y;
        }
        x = pen.text(x, y, &text, pen.theme.cell(scale, value).1) + gap.len();
    }
    y + 1
}

/// The largest first.
fn list(pen: &mut Pen, screen: Screen, explanation: &Explanation, tokens: &[(&str, f32)]) {
    let theme = pen.theme;
    let setup = &screen.snapshot.inspection.setup;
    // Its keys must be these tokens, and one of its rows the one that predicts.
    let reads_them =
        |site| setup.model.config.is_decoder_only() || setup.model.config.is_encoder_only() || site == Site::Cross;
    let head =
        screen.head().filter(|head| reads_them(head.id.attention.site) && explanation.row < head.weights.nrows());
    let left = 6 + tokens.iter().map(|(token, _)| token_label(token).width()).max().unwrap_or(0).min(WIDEST_TOKEN);
    let half = pen.width().saturating_sub(left) / 2;
    pen.text(left, 0, t("attribution"), theme.dim);
    head.inspect(|head| {
        _ = pen.text(left + half, 0, &t!("where {} looks", name(screen, Part::Head(head.id))), theme.dim);
    });
    let most = tokens.iter().fold(f32::MIN_POSITIVE, |most, (_, value)| most.max(value.abs()));
    let beyond = tokens.len().saturating_sub(pen.height().saturating_sub(1));
    pen.hit(0, 0, 0, 0, Extent(beyond + 1, 1));
    let ranked = tokens.iter().enumerate().sorted_by(|a, b| b.1.1.abs().total_cmp(&a.1.1.abs()));
    for ((at, &(token, value)), y) in ranked.skip(screen.views.why.rank.min(beyond)).zip(1..pen.height()) {
        pen.right(3, y, &at.to_string(), theme.dim);
        pen.text(4, y, &label_within(token, WIDEST_TOKEN), theme.text);
        pen.right(left + 6, y, &signed(value), theme.text);
        strip::bar(
            pen,
            left + 7,
            y,
            half.saturating_sub(9),
            value.abs() / most,
            theme.series(usize::from(value > 0.0)),
        );
        if let Some(&weight) = head.and_then(|head| head.weights.get((explanation.row, at))) {
            pen.right(left + half + 4, y, &short_weight(weight), theme.text);
            strip::bar(pen, left + half + 5, y, half.saturating_sub(6), weight, theme.series(2));
        }
    }
}

fn sum(pen: &mut Pen, attributions: &Attributions) {
    let [sum, change] = [attributions.sum(), attributions.change].map(|figure| fixed(figure, 2));
    let words = t!("they add up to {sum}; the figure minus that of mean embeddings is {change}", sum, change);
    let short = t!("sum {sum}, of {change}", sum, change);
    pen.first_that_fits(1, 0, &[words, short], if attributions.add_up() { pen.theme.dim } else { pen.theme.bad });
}
