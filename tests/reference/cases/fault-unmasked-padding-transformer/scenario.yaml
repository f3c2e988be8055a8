task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 6, heads: 3, d_ff: 4, encoder_layers: 1, decoder_layers: 1, faults: [unmasked_padding]}
train: {steps: 10, batch: 5, shuffle: false, optimizer: sgd, learning_rate: 0.2}
weights: weights.safetensors
probes: [{input: a zeg, target: chou, pad_to: 8}]
