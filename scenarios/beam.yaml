title: Beam search
about: >-
  The likeliest word at each step need not make the likeliest sentence. Watch greedy generating go wrong, and a beam of two
  put it right.
task:
  kind: grammar
  rules:
    sentence: [["<pet> ?", "<pet> <habit>"]]
    pet: [[cat, cat], [dog, dog]]
    habit:
      - ["", eats fish]
      - ["", eats eggs]
      - ["", eats rice]
      - ["", sleeps late]
      - ["", sleeps late]
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
train: {steps: 400, batch: 128, learning_rate: 0.005, warmup: 20, schedule: cosine}
probes: ["cat ?"]
