task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 8, heads: 4, kv_heads: 2, d_ff: 5, encoder_layers: 1, decoder_layers: 1, attention: linear, positions: rope, window: 3}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
