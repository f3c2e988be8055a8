//! What one layer of a Transformer is made of. The forward pass, the contributions, the cost, the phases and the map
//! all walk this, so a new kind of block is described here once.

use super::{Norm, Positions, TransformerConfig};
use crate::nn::{AttentionId, Side, Site, SublayerId};
use crate::tensor::Mask;

/// One sublayer, with its place in the residual stream.
#[derive(Clone, Copy)]
pub struct SublayerPlan {
    pub id: SublayerId,
    /// x + Sublayer(Norm(x)), as in GPT-2.
    pub norms_input: bool,
    /// Norm(x + Sublayer(x)), as in the paper.
    pub norms_sum: bool,
    /// x + Norm(Sublayer(…)), as in Gemma.
    pub norms_output: bool,
    /// It reads what entered the block, and not what the sublayer before it left, as in GPT-NeoX.
    pub is_parallel: bool,
    /// The x + in both. Without it, what the sublayer gives replaces x.
    pub keeps_input: bool,
    /// For an attention: which keys a query sees, and how it learns their distance.
    pub mask: Mask,
    pub positions: Option<Positions>,
}

impl SublayerPlan {
    /// None for the feed-forward network.
    pub fn site(&self) -> Option<Site> {
        if let SublayerId::Attention(attention) = self.id { Some(attention.site) } else { None }
    }

    pub fn is_causal(&self) -> bool {
        self.site() == Some(Site::Decoder) && self.mask.after == Some(0)
    }

    /// Keys this many positions away or more are masked.
    pub fn window(&self) -> Option<usize> {
        self.mask.before.map(|reach| reach + 1)
    }
}

impl TransformerConfig {
    pub fn depth(&self, side: Side) -> usize {
        [self.encoder_layers, self.decoder_layers][side]
    }

    /// In the order that they run.
    pub fn sublayers(&self, side: Side, layer: usize) -> Vec<SublayerPlan> {
        let plain = |id| SublayerPlan {
            id,
            norms_input: self.norm == Norm::Pre,
            norms_sum: self.norm == Norm::Post,
            norms_output: self.extras.norms_outputs,
            is_parallel: self.extras.is_parallel && matches!(id, SublayerId::FeedForward { .. }),
            keeps_input: self.residual,
            mask: Mask::NONE,
            positions: None,
        };
        let attention = |site| plain(SublayerId::Attention(AttentionId { site, layer }));
        let window = self.extras.windows.as_ref().map_or(self.window, |windows| windows[layer]);
        let reach = window.map(|window| window - 1);
        let self_attention = SublayerPlan {
            mask: Mask { before: reach, after: if side == Side::Target && self.causal_mask { Some(0) } else { reach } },
            positions: Some(self.positions).filter(|positions| positions.are_relative()),
            ..attention([Site::Encoder, Site::Decoder][side])
        };
        let cross_attention = (side == Side::Target && self.encoder_layers > 0).then(|| attention(Site::Cross));
        let feed_forward = (self.d_ff > 0).then(|| plain(SublayerId::FeedForward { side, layer }));
        [Some(self_attention), cross_attention, feed_forward].into_iter().flatten().collect()
    }

    /// Of every layer of one stack.
    pub fn all_sublayers(&self, side: Side) -> impl Iterator<Item = SublayerPlan> {
        (0..self.depth(side)).flat_map(move |layer| self.sublayers(side, layer))
    }

    /// Of each of the decoder's layers, or else the encoder's.
    pub fn windows(&self) -> impl Iterator<Item = Option<usize>> {
        let side = if self.decoder_layers > 0 { Side::Target } else { Side::Source };
        (0..self.depth(side)).map(move |layer| self.sublayers(side, layer)[0].window())
    }

    /// Whether the last layer leaves a stream that has yet to be normalised.
    pub fn has_final_norm(&self) -> bool {
        self.norm == Norm::Pre
    }
}
