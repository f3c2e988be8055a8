task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 6, heads: 3, d_ff: 4, encoder_layers: 1, decoder_layers: 1}
train: {steps: 10, batch: 5, shuffle: false, optimizer: sgd, learning_rate: 0.2}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
interventions:
  - {do: mute, site: encoder, head: 1}
  - {do: uniform, site: decoder, head: 0}
  - {do: hard, site: cross, layer: 0, head: 2}
  - {do: temperature, value: 0.5, head: 0}
  - {do: force, site: cross, head: 1, query: 1, key: 3}
  - {do: force, site: decoder, head: 2, query: 2, key: 1}
