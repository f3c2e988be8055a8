//! The Transformer's boxes in the Flow view. One attention is opened up; the others are a box each.

use super::{Loop, PhaseInfo, attention_stages};
use crate::inspect::{Phase, Rows};
use crate::language::{counted, t};
use crate::nn::{AttentionId, Point, Positions, Side, Site, SublayerId, SublayerPlan, TransformerConfig, Weighting};
use crate::tensor::Activation;

pub fn stages(config: &TransformerConfig, attention: AttentionId) -> Vec<PhaseInfo> {
    let in_encoder = attention.site == Site::Encoder;
    let (side, rows) = if in_encoder { (Side::Source, Rows::Source) } else { (Side::Target, Rows::Prefix) };
    let encoder = (config.encoder_layers > 0).then(|| {
        let title = if in_encoder {
            t("encoder output").into()
        } else {
            t!("encoder, {}", counted(config.encoder_layers, "layer"))
        };
        PhaseInfo::new(
            Phase::Encode,
            title,
            t("memory = the last layer's output"),
            t("Every input token has looked at every other, all at once."),
        )
        .showing([(t("memory"), Point::Memory, Rows::Source)])
    });

    let mut stages = vec![embeddings(config, side, rows)];
    stages.extend(encoder.clone().filter(|_| !in_encoder));
    for plan in config.sublayers(side, attention.layer) {
        match plan.id {
            SublayerId::Attention(own) if own == attention => {
                stages.extend(opened(config, plan, attention, rows).into_iter().map(|stage| stage.within(Loop::Skip)));
            }
            SublayerId::Attention(_) => stages.push(closed_attention(plan)),
            SublayerId::FeedForward { .. } => stages.push(feed_forward(config, plan, rows)),
        }
    }
    stages.extend(encoder.filter(|_| in_encoder));
    stages
}

fn closed_attention(plan: SublayerPlan) -> PhaseInfo {
    let (phase, title, says) = if plan.site() == Some(Site::Cross) {
        (
            Phase::Residual,
            t("cross attention"),
            t("Then they look at the encoder's output. Select a cross head to open this box."),
        )
    } else {
        (
            Phase::Encode,
            t("self-attention"),
            t("First the decoder's tokens look at each other. Select a decoder head to open this box."),
        )
    };
    let result = (t("after its residual"), Point::ResidualAfter(plan.id), Rows::Prefix);
    PhaseInfo::new(phase, title, residual_formula(plan, "attention"), says).showing([result])
}

fn feed_forward(config: &TransformerConfig, plan: SublayerPlan, rows: Rows) -> PhaseInfo {
    let formula = format!("{},  f(x) = {}", residual_formula(plan, "f"), network_formula(config));
    let says = if plan.is_parallel {
        t(
            "The same small network works on each token alone. It reads x₀, what entered the layer, side by side with attention.",
        )
    } else {
        t("The same small network works on each token alone. Only attention moves anything between tokens.")
    };
    let hidden = (t("hidden"), Point::FeedForwardHidden(plan.id), rows);
    let result = (t("the layer's output"), Point::ResidualAfter(plan.id), rows);
    PhaseInfo::new(Phase::FeedForward, t("feed-forward"), formula, says).showing([hidden, result])
}

/// From the last layer's x.
pub fn output_formula(config: &TransformerConfig) -> String {
    let mut x = if config.has_final_norm() { "norm(x)" } else { "x" }.to_string();
    if let Some(transform) = config.extras.transform {
        x = normed(transform.is_normed, &format!("{}(Wt {x} + bt)", function_name(transform.function)));
    }
    if config.extras.scales_output {
        x += " / √d_model";
    }
    let has_bias = config.extras.output_bias.unwrap_or(config.bias && !config.tie_embeddings);
    format!("p = softmax(W {x}{})", if has_bias { " + b" } else { "" })
}

fn normed(is_normed: bool, x: &str) -> String {
    if is_normed { format!("norm({x})") } else { x.into() }
}

fn function_name(function: Activation) -> &'static str {
    match function {
        Activation::Tanh => "tanh",
        Activation::Gelu | Activation::ExactGelu => "gelu",
        Activation::Silu => "silu",
        _ => "relu",
    }
}

fn network_formula(config: &TransformerConfig) -> String {
    let function = function_name(config.function());
    if config.activation.is_gated() { format!("({function}(x Wg) × x W1) W2") } else { format!("{function}(x W1) W2") }
}

fn residual_formula(plan: SublayerPlan, sublayer: &str) -> String {
    let kept = if plan.keeps_input { "x + " } else { "" };
    let read = normed(plan.norms_input, if plan.is_parallel { "x₀" } else { "x" });
    format!(
        "x ← {}",
        normed(plan.norms_sum, &format!("{kept}{}", normed(plan.norms_output, &format!("{sublayer}({read})"))))
    )
}

fn embeddings(config: &TransformerConfig, side: Side, rows: Rows) -> PhaseInfo {
    let looked_up = if config.scale_embeddings { "√d_model × table[id]" } else { "table[id]" };
    let embedded = (looked_up, Point::TokenEmbeddings(side), rows);
    if !config.positions.are_added() {
        let says = match config.positions {
            Positions::None => {
                t("Each token looks up its row. Nothing says where it stands, so equal tokens get equal rows.")
            }
            _ => t("Each token looks up its row. Its position is not added: that comes in inside self-attention."),
        };
        return PhaseInfo::new(Phase::Embed, t("embeddings"), format!("x = {looked_up}"), says).showing([embedded]);
    }
    let says = t!("Each token looks up its row, and a {} row for its position is added.", config.positions);
    let sum = t!("{looked_up} + position", looked_up);
    let formula = if config.extras.segments.is_some() {
        t!("x = norm({sum} + segment)", sum)
    } else {
        format!("x = {}", normed(config.extras.norms_embeddings, &sum))
    };
    PhaseInfo::new(Phase::Embed, t("embed + position"), formula, says)
        .showing([embedded, (t("position"), Point::PositionEmbeddings(side), rows)])
}

/// What the keys that came after 2017 change in an attention's phases.
fn amend(config: &TransformerConfig, plan: SublayerPlan, stage: &mut PhaseInfo) {
    match stage.phase {
        Phase::Query => {
            let mut wrap = |function: &str| {
                let parts = stage.formula.split(",  ").map(|part| match part.split_once(" = ") {
                    Some((role @ ("q" | "k"), made)) => format!("{role} = {function}({made})"),
                    _ => part.into(),
                });
                stage.formula = parts.collect::<Vec<_>>().join(",  ");
            };
            if config.qk_norm {
                wrap("norm");
                stage.says += t(" A norm brings each q and k to a fixed size, times a learned gain.");
            }
            if plan.positions == Some(Positions::Rope) {
                wrap("turn");
                stage.says += t(" Then q and k are turned by their position.");
                if config.rotated_width() < config.d_k() {
                    stage.says +=
                        &t!(" Only the first {} of their {} dimensions turn.", config.rotated_width(), config.d_k());
                }
            }
            if config.extras.lora.is_some() {
                stage.says += t(" An adapted W is W + (α / r) B A: d draws it.");
            }
            if config.kv_heads() < config.heads {
                stage.says += &t!(" Each {} heads share their k and v.", config.heads / config.kv_heads());
            }
        }
        Phase::Mask => stage.formula.extend(plan.window().map(|window| t!(", and keys {window} or more away", window))),
        Phase::Softmax if config.attention == Weighting::Linear => {
            stage.title = t("shares").into();
            stage.formula = t("weight = score / Σ score").into();
            stage.says =
                t("There is no softmax. The scores are positive already, so each is divided by their sum.").into();
        }
        _ => {}
    }
    if stage.phase == Phase::Mask && config.attention == Weighting::Linear {
        stage.formula = stage.formula.replace("−∞", "0");
    }
}

fn opened(config: &TransformerConfig, plan: SublayerPlan, attention: AttentionId, rows: Rows) -> Vec<PhaseInfo> {
    let (formula, says) = match attention.site {
        Site::Cross => (
            "q = x Wq,  k = memory Wk,  v = memory Wv",
            t("Queries come from the decoder; keys and values come from the encoder's output."),
        ),
        _ => ("q = x Wq,  k = x Wk,  v = x Wv", t("Each head projects the whole of every token three ways.")),
    };
    let mut stages = attention_stages(formula, says, plan.is_causal());
    for stage in &mut stages {
        amend(config, plan, stage);
    }
    stages[0].title = format!("{} L{} q k v", attention.site, attention.layer);
    let join = PhaseInfo::new(
        Phase::Mix,
        t("heads joined"),
        "[context 0; context 1; …] Wo",
        t("The heads' contexts stand side by side, and one matrix mixes them."),
    );
    let (title, says) = match (plan.keeps_input, plan.norms_sum) {
        (true, true) => (t("residual + norm"), t("What attention found is added to what the token already held.")),
        (true, false) => (t("residual"), t("What attention found is added to what the token already held.")),
        (false, _) => (t("no residual"), t("What attention found replaces what the token held.")),
    };
    let residual = PhaseInfo::new(Phase::Residual, title, residual_formula(plan, "attention"), says);
    let sublayer = SublayerId::Attention(attention);
    stages.push(join.showing([(t("joined"), Point::SublayerOutput(sublayer), rows)]));
    stages.push(residual.showing([
        (t("x before"), Point::ResidualBefore(sublayer), rows),
        (t("x after"), Point::ResidualAfter(sublayer), rows),
    ]));
    stages
}
