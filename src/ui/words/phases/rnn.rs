//! The RNN's boxes in the Flow view, in the order that its wiring runs them.

use super::{Loop, PhaseInfo, attention_stages};
use crate::inspect::{Phase, Rows};
use crate::language::t;
use crate::nn::{Point, RnnConfig, Score, Side, Wiring};

pub fn stages(config: &RnnConfig) -> Vec<PhaseInfo> {
    let state = if config.query == Wiring::Bahdanau { "s[t−1]" } else { "s[t]" };
    let mut each_token = attention(config, state);
    if config.attention_layer() > 0 {
        each_token.push(attention_layer(config, state));
    }
    match config.query {
        Wiring::Bahdanau => each_token.push(cell(config)),
        Wiring::Luong => each_token.insert(0, cell(config)),
    }
    let each_token = each_token.into_iter().map(|stage| stage.within(Loop::EachToken));
    [embeddings(), encoder(config)].into_iter().chain(each_token).collect()
}

fn embeddings() -> PhaseInfo {
    let says = t("Each token looks up its own row of learned numbers.");
    PhaseInfo::new(Phase::Embed, t("embeddings"), "x = table[id]", says).showing([
        (t("decoder reads"), Point::TokenEmbeddings(Side::Target), Rows::Prefix),
        (t("encoder reads"), Point::TokenEmbeddings(Side::Source), Rows::Source),
    ])
}

fn encoder(config: &RnnConfig) -> PhaseInfo {
    let name = config.cell_name();
    let (formula, says) = if config.bidirectional {
        let says = t("One pass reads left to right and one right to left. Each token's two states stand side by side.");
        (format!("h[j] = [{name} → ; {name} ←]"), says)
    } else {
        (
            format!("h[j] = {name}(x[j], h[j−1])"),
            t("The encoder reads left to right, and leaves a state for each token."),
        )
    };
    let states = (t("encoder states h"), Point::Memory, Rows::Source);
    PhaseInfo::new(Phase::Encode, t!("encoder {name}", name), formula, says).showing([states])
}

fn cell(config: &RnnConfig) -> PhaseInfo {
    let (phase, when, says) = match config.query {
        Wiring::Bahdanau => (
            Phase::Mix,
            "t",
            t("Bahdanau's wiring: the context goes into the cell, and the new state predicts the token."),
        ),
        Wiring::Luong => {
            (Phase::Cell, "t−1", t("Luong's wiring: the cell runs first, so the query already knows the last token."))
        }
    };
    let vector = if config.attention_layer() > 0 { "a" } else { t("context") };
    let fed = if config.feeds_attention() { format!("; {vector}[{when}]") } else { String::new() };
    let name = config.cell_name();
    let formula = format!("s[t] = {name}([y[t−1]{fed}], s[t−1])");
    PhaseInfo::new(phase, t!("decoder {name} s[t]", name), formula, says).showing([
        (t("old state s[t−1]"), Point::PreviousState, Rows::Output),
        (t("new state s[t]"), Point::State, Rows::Output),
    ])
}

fn attention_layer(config: &RnnConfig, state: &str) -> PhaseInfo {
    let product = format!("W [context; {state}]");
    let formula = if config.attention_tanh { format!("a = tanh({product})") } else { format!("a = {product}") };
    let says = t("One layer joins what was looked up with the state that asked.");
    PhaseInfo::new(Phase::Mix, t("attention layer"), formula, says).showing([
        (t("context"), Point::Context, Rows::Output),
        (t("attention vector a"), Point::AttentionVector, Rows::Output),
    ])
}

fn attention(config: &RnnConfig, state: &str) -> Vec<PhaseInfo> {
    let formula = match config.score {
        Score::None => {
            let says =
                t("With no attention every token gets the same context, so the whole input must fit in one vector.");
            let fixed =
                PhaseInfo::new(Phase::Context, t("fixed context"), t("context = the encoder's last state"), says);
            return vec![fixed.showing([
                (t("last state"), Point::Summary, Rows::Whole),
                (t("context"), Point::Context, Rows::Output),
            ])];
        }
        Score::Additive => t!("q = W {state},  k = U h,  value = h", state),
        Score::General => t!("q = {state},  k = W h,  value = h", state),
        Score::Dot | Score::ScaledDot => t!("q = {state},  k = h,  value = h", state),
    };
    let says = match config.query {
        Wiring::Bahdanau => t("The decoder asks with its previous state, before it has read the last token."),
        Wiring::Luong => t("The decoder asks with its current state."),
    };
    let mut stages = attention_stages(&formula, says, false);
    stages[0].title = t!("query from {state}", state);
    stages
}
