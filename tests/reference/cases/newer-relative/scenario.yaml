task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [a very long ox, un boeuf très long], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 6, heads: 2, d_ff: 0, encoder_layers: 2, decoder_layers: 1, positions: relative}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
