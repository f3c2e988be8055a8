task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: rnn, embedding: 4, encoder_hidden: 2, decoder_hidden: 4, score: general, query: current, input_feeding: true}
train: {steps: 10, batch: 5, shuffle: false, optimizer: sgd, learning_rate: 0.2}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
interventions:
  - {do: hard}
