//! softmax(Q Kᵀ / √d) V as its matrices, with the selected query's row and the selected key's column lit.

use super::equation::{self, Operand};
use crate::inspect::{Adjustment, HeadTrace, Phase, ScoreRule};
use crate::language::t;
use crate::scenario::Hidden;
use crate::ui::{Pen, Scale, Screen};

/// Two lines of a name, column labels and four rows.
const ROOM_FOR_BOTH: usize = 14;

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace, phase: Phase) {
    let (query, key) = screen.selection.cell(head);
    let queries = &head.query_tokens[..];
    let keys = &head.key_tokens[..];
    let hidden = screen.hides(Hidden::Weights);
    let grid = |name, values| Operand {
        masked_by: Some(head),
        hidden,
        ..Operand::new(name, values).rows(queries, Some(query)).columns(keys, Some(key))
    };
    let [asking, answering] = head.factors().unwrap_or([&head.queries, &head.keys]);
    let turned = answering.transpose();
    let [q_name, k_name, weighted, weighting] = if head.is_linear() {
        [t("φ(Q) queries"), t("φ(K)ᵀ keys"), t("shares(scores)"), t("÷ their sum →")]
    } else {
        [t("Q queries"), t("Kᵀ keys"), t("softmax(scores)"), "softmax →"]
    };
    let (times, equals) = if head.factors().is_some() && !screen.hides(Hidden::Formula) {
        ("×", scaling(head))
    } else {
        (t("with"), "→".into())
    };
    let scoring = || {
        [
            ("", Operand::new(q_name, asking).rows(queries, Some(query))),
            (times, Operand::new(k_name, &turned).columns(keys, Some(key))),
            (equals.as_str(), grid(t("scores"), &head.scores)),
        ]
    };
    let weights = |name| Operand { scale: Scale::Share, lit_column: None, ..grid(name, &head.weights) };
    let summing = |name| {
        [
            ("", weights(name)),
            ("×", Operand::new(t("V values"), &head.values).rows(keys, Some(key))),
            (
                "=",
                Operand {
                    hidden: hidden || screen.hides(Hidden::Context),
                    ..Operand::new(t("context"), &head.context).rows(queries, Some(query))
                },
            ),
        ]
    };

    whole_formula(pen, screen, head, phase);
    let mut pen = pen.below(1);
    if pen.height() >= ROOM_FOR_BOTH {
        let half = pen.height() / 2;
        equation::draw(&mut pen.part(0, 0, usize::MAX, half - 1), &scoring());
        return equation::draw(&mut pen.below(half), &summing(weighted));
    }
    match phase {
        Phase::Scores => equation::draw(&mut pen, &scoring()),
        Phase::Softmax => {
            let scores = Operand { lit_column: None, ..grid(t("scores"), &head.scores) };
            equation::draw(&mut pen, &[("", scores), (weighting, weights(t("weights")))]);
        }
        _ => equation::draw(&mut pen, &summing(t("weights"))),
    }
}

/// What stands between the product and the scores.
fn scaling(head: &HeadTrace) -> String {
    let written = |adjustment: &Adjustment| match adjustment {
        Adjustment::Scale(d_k) => format!("÷√{d_k} "),
        Adjustment::Bias => t("+bias ").into(),
        Adjustment::Gain(_) => "×g ".into(),
        Adjustment::Temperature(temperature) => format!("÷{temperature} "),
    };
    head.adjustments.iter().map(written).chain(["=".into()]).collect()
}

/// On one line, with this phase's part lit.
fn whole_formula(pen: &mut Pen, screen: Screen, head: &HeadTrace, phase: Phase) {
    let theme = pen.theme;
    let scores = match head.rule {
        ScoreRule::Dot if !screen.hides(Hidden::Formula) => format!("Q Kᵀ {}", scaling(head).trim_end_matches('=')),
        ScoreRule::Linear { .. } if !screen.hides(Hidden::Formula) => "φ(Q) φ(K)ᵀ".into(),
        _ => t("score(Q, K) ").into(),
    };
    let style = |own: Phase| if own == phase { theme.selected } else { theme.text };
    let parts = [
        (t("context = "), theme.text),
        (if head.is_linear() { t("shares(") } else { "softmax(" }, style(Phase::Softmax)),
        (scores.trim_end(), style(Phase::Scores)),
        (")", style(Phase::Softmax)),
        (" ", theme.text),
        ("V", style(Phase::Context)),
    ];
    pen.spans(0, 0, &parts);
}
