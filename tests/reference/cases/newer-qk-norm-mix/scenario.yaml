task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 6, heads: 2, d_ff: 5, encoder_layers: 1, decoder_layers: 1, qk_norm: true, positions: rope, d_k: 4, d_v: 3, kv_heads: 1}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
