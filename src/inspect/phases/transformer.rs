//! The Transformer's boxes in the Flow view. One attention is opened up; the others are a box each.

use super::attention_stages;
use crate::inspect::{Loop, Phase, PhaseInfo, Rows};
use crate::nn::{AttentionId, Norm, Point, Positions, Side, Site, SublayerId, TransformerConfig};
use crate::text::counted;

pub fn stages(config: &TransformerConfig, attention: AttentionId) -> Vec<PhaseInfo> {
    let in_encoder = attention.site == Site::Encoder;
    let (side, rows) = if in_encoder { (Side::Source, Rows::Source) } else { (Side::Target, Rows::Prefix) };
    let feed_forward = SublayerId::FeedForward { side, layer: attention.layer };
    let other_attention = |title: &str, site, says: &str| {
        let result = (
            "after its residual",
            Point::ResidualAfter(SublayerId::Attention(AttentionId { site, ..attention })),
            Rows::Prefix,
        );
        PhaseInfo::new(Phase::Residual, title, residual_formula(config, "attention"), says).showing([result])
    };
    let encoder = (config.encoder_layers > 0).then(|| {
        let title = if in_encoder {
            "encoder output".into()
        } else {
            format!("encoder, {}", counted(config.encoder_layers, "layer"))
        };
        PhaseInfo::new(
            Phase::Encode,
            title,
            "memory = the last layer's output",
            "Every input token has looked at every other, all at once.",
        )
        .showing([("memory", Point::Memory, Rows::Source)])
    });

    let mut stages = vec![embeddings(config, side, rows)];
    stages.extend(encoder.clone().filter(|_| !in_encoder));
    if attention.site == Site::Cross {
        let says = "First the decoder's tokens look at each other. Select a decoder head to open this box.";
        stages.push(PhaseInfo { phase: Phase::Encode, ..other_attention("self-attention", Site::Decoder, says) });
    }
    stages.extend(opened(config, attention, rows).into_iter().map(|stage| stage.within(Loop::Skip)));
    if attention.site == Site::Decoder && config.encoder_layers > 0 {
        stages.push(other_attention(
            "cross attention",
            Site::Cross,
            "Then they look at the encoder's output. Select a cross head to open this box.",
        ));
    }
    if config.d_ff > 0 {
        let formula = format!("{},  f(x) = {}(x W1) W2", residual_formula(config, "f"), config.activation);
        let feed = PhaseInfo::new(
            Phase::FeedForward,
            "feed-forward",
            formula,
            "The same small network works on each token alone. Only attention moves anything between tokens.",
        );
        stages.push(feed.showing([
            ("hidden", Point::FeedForwardHidden(feed_forward), rows),
            ("the layer's output", Point::ResidualAfter(feed_forward), rows),
        ]));
    }
    stages.extend(encoder.filter(|_| in_encoder));
    stages
}

fn residual_formula(config: &TransformerConfig, sublayer: &str) -> String {
    if config.norm == Norm::Pre {
        format!("x ← x + {sublayer}(norm(x))")
    } else {
        format!("x ← norm(x + {sublayer}(x))")
    }
}

fn embeddings(config: &TransformerConfig, side: Side, rows: Rows) -> PhaseInfo {
    let embedded = ("√d_model × table[id]", Point::TokenEmbeddings(side), rows);
    if config.positions == Positions::None {
        let says = "Each token looks up its row. Nothing says where it stands, so equal tokens get equal rows.";
        return PhaseInfo::new(Phase::Embed, "embeddings", "x = √d_model × table[id]", says).showing([embedded]);
    }
    let says = format!("Each token looks up its row, and a {} row for its position is added.", config.positions);
    PhaseInfo::new(Phase::Embed, "embed + position", "x = √d_model × table[id] + position", says)
        .showing([embedded, ("position", Point::PositionEmbeddings(side), rows)])
}

fn opened(config: &TransformerConfig, attention: AttentionId, rows: Rows) -> Vec<PhaseInfo> {
    let (formula, says) = match attention.site {
        Site::Cross => (
            "q = x Wq,  k = memory Wk,  v = memory Wv",
            "Queries come from the decoder; keys and values come from the encoder's output.",
        ),
        _ => ("q = x Wq,  k = x Wk,  v = x Wv", "Each head projects the whole of every token three ways."),
    };
    let mut stages = attention_stages(formula, says, attention.site == Site::Decoder && config.causal_mask);
    stages[0].title = format!("{} L{} q k v", attention.site, attention.layer);
    let join = PhaseInfo::new(
        Phase::Mix,
        "heads joined",
        "[context 0; context 1; …] Wo",
        "The heads' contexts stand side by side, and one matrix mixes them.",
    );
    let title = if config.norm == Norm::Pre { "residual" } else { "residual + norm" };
    let residual = PhaseInfo::new(
        Phase::Residual,
        title,
        residual_formula(config, "attention"),
        "What attention found is added to what the token already held.",
    );
    let sublayer = SublayerId::Attention(attention);
    stages.push(join.showing([("joined", Point::SublayerOutput(sublayer), rows)]));
    stages.push(residual.showing([
        ("x before", Point::ResidualBefore(sublayer), rows),
        ("x after", Point::ResidualAfter(sublayer), rows),
    ]));
    stages
}
