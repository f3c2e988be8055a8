task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 5, heads: 5, kv_heads: 1, d_ff: 3, encoder_layers: 0, decoder_layers: 1, positions: alibi, window: 4, causal_mask: false}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
