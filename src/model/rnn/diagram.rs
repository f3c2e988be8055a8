//! The RNN's boxes in the Flow view, in the order that its wiring runs them.

use super::{PLACE, feeds};
use crate::model::diagram::attention_stages;
use crate::model::{Loop, Rows, Stage, Tap};
use crate::scenario::{Phase, Query, RnnSpec, Score};
use crate::task::{SOURCE, TARGET};

pub fn stages(spec: &RnnSpec) -> Vec<Stage> {
    let (name, bahdanau) = (spec.cell.to_string().to_uppercase(), spec.query == Query::Previous);
    let embed =
        Stage::new(Phase::Embed, "embeddings", "x = table[id]", "Each token looks up its own row of learned numbers.")
            .showing([
                ("decoder reads", Tap::Embedded(TARGET), Rows::Prefix),
                ("encoder reads", Tap::Embedded(SOURCE), Rows::Source),
            ]);
    let (formula, says) = match spec.bidirectional {
        true => (
            format!("h[j] = [{name} → ; {name} ←]"),
            "One pass reads left to right and one right to left. Each token's two states stand side by side.",
        ),
        false => (
            format!("h[j] = {name}(x[j], h[j−1])"),
            "The encoder reads left to right, and leaves a state for each token.",
        ),
    };
    let encode = Stage::new(Phase::Encode, format!("encoder {name}"), formula, says).showing([(
        "encoder states h",
        Tap::Memory,
        Rows::Source,
    )]);

    let fed = match (feeds(spec), spec.attention_layer() > 0, bahdanau) {
        (false, ..) => "",
        (true, true, true) => "; a[t]",
        (true, false, true) => "; context[t]",
        (true, true, false) => "; a[t−1]",
        (true, false, false) => "; context[t−1]",
    };
    let (phase, says) = match bahdanau {
        true => {
            (Phase::Mix, "Bahdanau's wiring: the context goes into the cell, and the new state predicts the token.")
        }
        false => (Phase::Query, "Luong's wiring: the cell runs first, so the query already knows the last token."),
    };
    let cell = Stage::new(phase, format!("decoder {name} s[t]"), format!("s[t] = {name}([y[t−1]{fed}], s[t−1])"), says)
        .showing([
            ("state before, s[t−1]", Tap::PreviousState, Rows::Output),
            ("new state s[t]", Tap::State, Rows::Output),
        ]);

    let state = if bahdanau { "s[t−1]" } else { "s[t]" };
    let mut attention = attention(spec, state);
    if spec.attention_layer() > 0 {
        let formula = if spec.attention_tanh {
            format!("a = tanh(W [context; {state}])")
        } else {
            format!("a = W [context; {state}]")
        };
        let layer = Stage::new(
            Phase::Mix,
            "attention layer",
            formula,
            "One layer joins what was looked up with the state that asked.",
        );
        attention.push(layer.showing([
            ("context", Tap::Context, Rows::Output),
            ("attention vector a", Tap::Mixed(PLACE), Rows::Output),
        ]));
    }
    let each_token = if bahdanau { [attention, vec![cell]] } else { [vec![cell], attention] };
    [embed, encode]
        .into_iter()
        .chain(each_token.concat().into_iter().map(|stage| stage.within(Loop::EachToken)))
        .collect()
}

fn attention(spec: &RnnSpec, state: &str) -> Vec<Stage> {
    let formula = match spec.score {
        Score::None => {
            let says =
                "With no attention every token gets the same context, so the whole input must fit in one vector.";
            let fixed = Stage::new(Phase::Context, "fixed context", "context = the encoder's last state", says);
            return vec![
                fixed.showing([("last state", Tap::Summary, Rows::Whole), ("context", Tap::Context, Rows::Output)]),
            ];
        }
        Score::Additive => format!("q = W {state},  k = U h,  value = h"),
        Score::General => format!("q = {state},  k = W h,  value = h"),
        Score::Dot | Score::ScaledDot => format!("q = {state},  k = h,  value = h"),
    };
    let says = match spec.query {
        Query::Previous => "The decoder asks with its previous state, before it has read the last token.",
        Query::Current => "The decoder asks with its current state.",
    };
    let mut stages = attention_stages(&formula, says, false);
    stages[0].title = format!("query from {state}");
    stages
}
