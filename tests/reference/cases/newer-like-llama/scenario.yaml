task:
  kind: pairs
  valid: 0
  examples: [[cat, chat], [dog, chien], [horse, cheval], [ox, boeuf], [donkey, âne], [a goat, chèvre], [hen, poule]]
model: {kind: transformer, d_model: 10, heads: 4, kv_heads: 2, d_k: 6, d_v: 3, d_ff: 9, encoder_layers: 0, decoder_layers: 2, norm: pre, normalization: rms, activation: swiglu, positions: rope, window: 5, bias: false, scale_embeddings: false, tie_embeddings: true}
train: {steps: 10, batch: 5, shuffle: false, learning_rate: 0.02, weight_decay: 0.1}
weights: weights.safetensors
probes: [{input: a zeg, target: chou}]
