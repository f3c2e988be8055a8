//! The two lines that say what is being explained: the text with its token marked, and the figure.

use super::Explained;
use crate::inspect::Explanation;
use crate::nn::Side;
use crate::scenario::Hidden;
use crate::text::Width;
use crate::ui::labels::{fixed, quoted};
use crate::ui::{Pen, Screen, token_label};

/// After the explained token, room is kept for this many columns of the answer.
const AHEAD: usize = 12;

pub fn draw(pen: &mut Pen, screen: Screen, explanation: &Explanation) {
    text(&mut pen.padded(), screen, explanation.subject.position);
    let theme = pen.theme;
    let subject = &explanation.subject;
    let token = |id| quoted(screen.snapshot.inspection.setup.tokenizer.token(Side::Target, id));
    let figure = |value| if screen.hides(Hidden::Weights) { "?".into() } else { fixed(value, 2) };
    let (question, meaning) = match subject.against {
        Some(against) => (format!("Why {}, not {}?", token(subject.token), token(against)), "  logit difference "),
        None => (format!("Why {}?", token(subject.token)), "  its logit minus the mean "),
    };
    let x = pen.spans(
        1,
        1,
        &[
            (question, theme.strong),
            (meaning.into(), theme.dim),
            (figure(explanation.own.logit_difference), theme.accent),
        ],
    );
    if let Some(other) = &explanation.other {
        let words = if pen.width() > x + 26 { "  on the other text " } else { "  other " };
        pen.spans(x, 1, &[(words.into(), theme.dim), (figure(other.logit_difference), theme.text)]);
    }
}

/// The end of the input, and the answer. What follows the explained token is dim.
fn text(pen: &mut Pen, screen: Screen, position: usize) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let tokenizer = &inspection.setup.tokenizer;
    let spelled = |token: &String| token_label(token).replace('␣', " ");
    let arrow = (!tokenizer.is_text()).then(|| " → ".to_string());
    let input = inspection.trace.source.iter().map(|token| spelled(token) + tokenizer.gap(Side::Source)).chain(arrow);
    let mut pieces: Vec<(String, Option<usize>)> = input.map(|text| (text, None)).collect();
    for (at, token) in inspection.trace.output.iter().enumerate() {
        pieces.extend([(spelled(token), Some(at)), (tokenizer.gap(Side::Target).into(), None)]);
    }
    let explained = pieces.iter().position(|(_, at)| *at == Some(position)).unwrap_or(0);
    let ahead = pieces[explained + 1..].iter().map(|(text, _)| text.width()).sum::<usize>().min(AHEAD);
    let fits = |first: &usize| {
        pieces[*first..=explained].iter().map(|(text, _)| text.width()).sum::<usize>() + ahead < pen.width()
    };
    let first = (0..explained).find(fits).unwrap_or(explained);
    let mut x = if first > 0 { pen.text(0, 0, "…", theme.dim) } else { 0 };
    for (index, (text, at)) in pieces.iter().enumerate().skip(first) {
        let style = if index > explained { theme.dim } else { theme.label(index == explained) };
        if let Some(at) = at {
            pen.hit(x, 0, text.width(), 1, Explained(*at));
        }
        x = pen.text(x, 0, text, style);
    }
}
