title: kv-cache
task: {kind: copy}
model: {kind: transformer, encoder_layers: 0, kv_heads: 2}
