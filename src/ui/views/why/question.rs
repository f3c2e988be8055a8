//! The two lines that say what is being explained: the text with its token marked, and the figure.

use super::{Explained, bare_word};
use crate::inspect::{Explanation, Subject};
use crate::language::t;
use crate::nn::Side;
use crate::scenario::Hidden;
use crate::text::Width;
use crate::ui::labels::{fixed, quoted};
use crate::ui::{Pen, Screen, token_label};

/// After the explained token, room is kept for this many columns of the answer.
const AHEAD: usize = 12;
/// The series whose colour it has.
const OTHER_TEXT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum TextPart {
    Input,
    OtherText,
    /// At this position.
    Answer(usize),
}

pub fn draw(pen: &mut Pen, screen: Screen, explanation: &Explanation) {
    text(&mut pen.padded(), screen, &explanation.subject);
    let theme = pen.theme;
    let subject = &explanation.subject;
    let token = |id| quoted(screen.snapshot.inspection.setup.tokenizer.token(Side::Target, id));
    let figure = |value| if screen.hides(Hidden::Weights) { "?".into() } else { fixed(value, 2) };
    let (question, meaning) = match subject.against {
        Some(against) => (t!("Why {}, not {}?", token(subject.token), token(against)), t("  logit difference ")),
        None => (t!("Why {}?", token(subject.token)), t("  its logit minus the mean ")),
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
        let words = if pen.width() > x + 27 { t("on the other text") } else { t("other") };
        pen.text(x + 2, 1, &format!("({words} {})", figure(other.logit_difference)), theme.series(OTHER_TEXT));
    }
}

/// The input and the answer. Where the other text has another token, that follows in brackets.
fn pieces(screen: Screen, subject: &Subject) -> Vec<(String, TextPart)> {
    let inspection = &screen.snapshot.inspection;
    let tokenizer = &inspection.setup.tokenizer;
    let spelled = |token: &str| token_label(token).replace('␣', " ");
    let mut pieces = Vec::new();
    for (at, token) in inspection.trace.source.iter().enumerate() {
        pieces.push((spelled(token), TextPart::Input));
        let theirs = subject.other.as_ref().and_then(|other| other.source.get(at));
        if let Some(&id) = theirs.filter(|_| theirs != subject.example.source.get(at)) {
            let token = tokenizer.token(Side::Source, id as usize);
            pieces.push((format!("({})", bare_word(token)), TextPart::OtherText));
        }
        pieces.push((tokenizer.gap(Side::Source).into(), TextPart::Input));
    }
    if !tokenizer.is_text() {
        pieces.push((" → ".into(), TextPart::Input));
    }
    for (at, token) in inspection.trace.output.iter().enumerate() {
        pieces.extend([(spelled(token), TextPart::Answer(at)), (tokenizer.gap(Side::Target).into(), TextPart::Input)]);
    }
    pieces
}

/// As much as fits before the explained token. What follows that is dim.
fn text(pen: &mut Pen, screen: Screen, subject: &Subject) {
    let theme = pen.theme;
    let pieces = pieces(screen, subject);
    let explained = pieces.iter().position(|(_, part)| *part == TextPart::Answer(subject.position)).unwrap_or(0);
    let ahead = pieces[explained + 1..].iter().map(|(text, _)| text.width()).sum::<usize>().min(AHEAD);
    let fits = |first: &usize| {
        pieces[*first..=explained].iter().map(|(text, _)| text.width()).sum::<usize>() + ahead < pen.width()
    };
    let first = (0..explained).find(fits).unwrap_or(explained);
    let mut x = if first > 0 { pen.text(0, 0, "…", theme.dim) } else { 0 };
    for (index, (text, part)) in pieces.iter().enumerate().skip(first) {
        let style = match part {
            TextPart::OtherText => theme.series(OTHER_TEXT),
            _ if index > explained => theme.dim,
            _ => theme.label(index == explained),
        };
        if let TextPart::Answer(at) = part {
            pen.hit(x, 0, text.width(), 1, Explained(*at));
        }
        x = pen.text(x, 0, text, style);
    }
}
