title: The next token
about: >-
  A language model only ever gives probabilities for the next token. How that token is chosen is up to you.
task: {kind: text, examples: ["to be, or not to be,", "that is the question"], block: 16}
model: {kind: transformer, encoder_layers: 0}
