//! What a pass costs, worked out from the config before any weight exists.

use super::{
    Lengths, Model, ModelConfig, Positions, RnnConfig, Score, Side, Site, SublayerPlan, TransformerConfig, Weighting,
};

impl Model {
    pub fn weight_bytes(&self) -> f64 {
        (self.stored_bytes() + size_of::<f32>() * self.tensors.len) as f64
    }

    /// Of the weights that are frozen in files.
    pub fn stored_bytes(&self) -> usize {
        if let ModelConfig::Transformer(config) = &self.config { config.extras.stored_bytes.unwrap_or(0) } else { 0 }
    }

    /// About how many bytes one example takes in training, gradients included.
    pub fn bytes_per_example(&self, lengths: Lengths) -> f64 {
        let source = lengths.source as f64;
        let prefix = lengths.prefix as f64;
        let activations = match &self.config {
            ModelConfig::Rnn(config) => rnn_activations(config, source, prefix),
            ModelConfig::Transformer(config) => transformer_activations(config, source, prefix),
            ModelConfig::Worked(_) | ModelConfig::Recorded(_) => source * prefix,
        };
        let logits = 3.0 * prefix * self.output_size as f64;
        6.0 * (activations + logits)
    }

    /// The same for reading a prompt. A pretrained model frees each layer's values as it goes.
    pub fn bytes_per_prompt(&self, lengths: Lengths) -> f64 {
        match &self.config {
            ModelConfig::Transformer(config) if self.config.is_frozen() => {
                let all_layers = transformer_activations(config, lengths.source as f64, lengths.prefix as f64);
                let kept = self.cache_bytes(lengths).unwrap_or(0) as f64;
                kept + 6.0 * all_layers / config.encoder_layers.max(config.decoder_layers) as f64
            }
            _ => self.bytes_per_example(lengths),
        }
    }

    /// About how many bytes one answer takes while it is generated, if it gets this long.
    pub fn bytes_per_answer(&self, lengths: Lengths) -> f64 {
        let one_more = |prefix| self.bytes_per_example(Lengths { prefix, ..lengths });
        let one_token = one_more(lengths.prefix + 1) - one_more(lengths.prefix);
        match &self.config {
            ModelConfig::Transformer(config) if config.can_cache() => {
                let row = config.decoder_layers * config.kv_heads() * (config.d_k() + config.d_v());
                one_token + (size_of::<f32>() * row * lengths.prefix) as f64
            }
            ModelConfig::Transformer(_) => self.bytes_per_example(lengths),
            _ => one_token,
        }
    }

    /// Of what a decoder must keep, so as not to read any token twice: the keys and values of its source, and of its
    /// own tokens that are still in sight. Linear attention needs only their sums. None where nothing can be kept.
    pub fn cache_bytes(&self, lengths: Lengths) -> Option<usize> {
        let ModelConfig::Transformer(config) = &self.config else { return None };
        let per_token = config.d_k() + config.d_v();
        // Σ φ(k) vᵀ and Σ φ(k)
        let sums = (config.attention == Weighting::Linear).then_some(config.d_k() * (config.d_v() + 1));
        let kept = |plan: SublayerPlan| match (plan.site(), plan.window()) {
            (None, _) => 0,
            (Some(Site::Cross), _) => sums.unwrap_or(per_token * lengths.source),
            (_, Some(window)) => per_token * lengths.prefix.min(window),
            (_, None) => sums.unwrap_or(per_token * lengths.prefix),
        };
        let numbers = config.kv_heads() * config.all_sublayers(Side::Target).map(kept).sum::<usize>();
        config.can_cache().then_some(size_of::<f32>() * numbers)
    }

    /// How many layers or time steps must run one after another in training.
    pub fn sequential_steps(&self, lengths: Lengths) -> usize {
        match &self.config {
            ModelConfig::Rnn(_) => lengths.source + lengths.prefix,
            ModelConfig::Transformer(config) => config.encoder_layers + config.decoder_layers,
            ModelConfig::Worked(_) | ModelConfig::Recorded(_) => 1,
        }
    }
}

/// About how many numbers the forward pass keeps.
fn rnn_activations(config: &RnnConfig, source: f64, prefix: f64) -> f64 {
    let per_pair = if config.score == Score::Additive { config.score_units() + 2 } else { 2 };
    let per_token = |width: usize| (16 * width + config.embedding) as f64;
    let encoder = source * per_token(config.memory_width());
    let decoder = prefix * per_token(config.decoder_hidden + config.attention_width());
    encoder + decoder + source * prefix * per_pair as f64
}

fn transformer_activations(config: &TransformerConfig, source: f64, prefix: f64) -> f64 {
    let attention = (3 * config.d_model + 2 * config.heads * (config.d_k() + config.d_v())) as f64;
    let feed_forward = (3 * config.d_model + if config.activation.is_gated() { 4 } else { 2 } * config.d_ff) as f64;
    let grids = if matches!(config.positions, Positions::Alibi | Positions::Relative) { 3.0 } else { 2.0 };
    // Scores and weights, in rows padded to a whole vector.
    let grid_row = |keys: f64| grids * config.heads as f64 * keys.max(16.0);
    let sublayer = |plan: SublayerPlan, tokens: f64| match plan.site() {
        None => tokens * feed_forward,
        Some(Site::Cross) => (source + tokens) * attention + tokens * grid_row(source),
        Some(_) => tokens * (attention + grid_row(tokens)),
    };
    let stack = |side: Side| config.all_sublayers(side).map(|plan| sublayer(plan, [source, prefix][side])).sum::<f64>();
    stack(Side::Source) + stack(Side::Target)
}
