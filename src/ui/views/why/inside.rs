//! One part, opened: a head's grid, the tokens that it read, and the outputs that it pushes up and down.

use itertools::Itertools;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Style;

use super::parts::name;
use crate::inspect::{Explanation, HeadTrace};
use crate::language::t;
use crate::nn::{Part, Side, Site};
use crate::scenario::{Cells, Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{short_weight, signed};
use crate::ui::widgets::{attention, strip};
use crate::ui::{Landmark, Pen, Screen, Selection, label_within, share, split_left};

const WIDEST_TOKEN: usize = 12;

pub fn draw(pen: &mut Pen, screen: Screen, explanation: &Explanation, part: Part) {
    let inspection = &screen.snapshot.inspection;
    let head = if let Part::Head(id) = part { inspection.trace.head(id) } else { None };
    let lists_width = (pen.width() * 3 / 5).min(66);
    let shown = [head.is_some() && screen.shows(PanelName::Attention), screen.shows(PanelName::Pushes)];
    let [left, right] = share(pen.area(), split_left(pen.area(), pen.width() - lists_width), shown);
    // An encoder's rows are the input's tokens, and none of them is the one that predicts.
    let predicts = |site| site != Site::Encoder || inspection.setup.tokenizer.answers_at_once();
    let row = head.filter(|head| predicts(head.id.attention.site)).map(|_| explanation.row);
    if let Some(head) = head.filter(|_| shown[0]) {
        let selection = Selection { query: row.unwrap_or(0), key: None, ..screen.selection.clone() };
        attention::panel(
            &mut pen.at(left),
            Screen { selection: &selection, ..screen },
            head,
            &name(screen, part),
            Cells::Weights,
        );
    }

    let mut pen = pen.at(right);
    pen.mark(Landmark::Panel(PanelName::Pushes));
    let Some(contribution) = explanation.contribution(part) else {
        let elsewhere = t(
            "This head does not write to the stream that the output is read from, so it pushes no token by itself. Patching shows whether it matters.",
        );
        return pen.empty_frame(&name(screen, part), elsewhere);
    };
    let theme = pen.theme;
    let notes = [t(" a push is what it adds to that token's own logit "), t(" a push: to that token's logit ")];
    let figure = if screen.hides(Hidden::Weights) { "?".into() } else { signed(contribution.value) };
    let title = t!("{} adds {figure} to the difference", name(screen, part), figure);
    lists(&mut pen.frame(&title), screen, part, head.zip(row));
    pen.footer().first_that_fits(0, 0, &notes, theme.dim);
}

/// `reader` is the head and its row that predicts, if the part has them.
fn lists(pen: &mut Pen, screen: Screen, part: Part, reader: Option<(&HeadTrace, usize)>) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let widths = [u16::from(reader.is_some()), 1, 1].map(Constraint::Fill);
    let [read, up, down] = Layout::horizontal(widths).areas(pen.area());
    if screen.hides(Hidden::Weights) {
        pen.at(read).text(1, 0, t("it read: ?"), theme.dim);
    } else if let Some((head, row)) = reader {
        let weights = head.reweighted(screen.selection.switches);
        let keys = head.visible[row].clone().map(|key| (key_label(&head.key_tokens, key), weights[(row, key)]));
        let heaviest =
            keys.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(8).filter(|(_, weight)| *weight >= 0.005).collect_vec();
        list(&mut pen.at(read), t("it read"), &heaviest, 1.0, short_weight, theme.series(2));
    }
    let Some((_, pushes)) = screen.snapshot.details.sweeps.pushes.as_ref().filter(|(known, _)| *known == part) else {
        return;
    };
    let most = pushes.up.iter().chain(&pushes.down).fold(f32::MIN_POSITIVE, |most, (_, push)| most.max(push.abs()));
    for (area, title, tokens, series) in
        [(up, t("pushes up"), &pushes.up, 1), (down, t("pushes down"), &pushes.down, 0)]
    {
        let named = tokens.iter().map(|&(id, push)| (inspection.setup.tokenizer.token(Side::Target, id).into(), push));
        list(&mut pen.at(area), title, &named.collect_vec(), most, signed, theme.series(series));
    }
}

/// `John#2` is the second John.
fn key_label(tokens: &[String], key: usize) -> String {
    let count = |among: &[String]| among.iter().filter(|token| **token == tokens[key]).count();
    if count(tokens) > 1 { format!("{}#{}", tokens[key], count(&tokens[..=key])) } else { tokens[key].clone() }
}

/// A bar's full length is `most`.
fn list(pen: &mut Pen, title: &str, tokens: &[(String, f32)], most: f32, write: fn(f32) -> String, style: Style) {
    let theme = pen.theme;
    pen.text(1, 0, title, theme.dim);
    let widest = WIDEST_TOKEN.min(pen.width().saturating_sub(7));
    let labels = tokens.iter().map(|(token, _)| label_within(token, widest)).collect_vec();
    let figures = tokens.iter().map(|(_, figure)| write(*figure)).collect_vec();
    let end =
        [&labels, &figures].map(|texts| 1 + texts.iter().map(|text| text.width()).max().unwrap_or(0)).iter().sum();
    for (index, (_, figure)) in tokens.iter().enumerate() {
        pen.text(1, index + 1, &labels[index], theme.text);
        pen.right(end, index + 1, &figures[index], theme.text);
        let room = pen.width().saturating_sub(end + 1);
        strip::bar(pen, end + 1, index + 1, room, figure.abs() / most, style);
    }
}
