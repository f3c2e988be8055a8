task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [a very long ox, un boeuf très long], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 7, heads: 3, kv_heads: 1, d_k: 2, d_v: 5, d_ff: 9, encoder_layers: 0, decoder_layers: 2, norm: pre, normalization: rms, activation: geglu, positions: relative, scale: false, bias: false}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
