title: rope
task: {kind: copy}
model: {kind: transformer, encoder_layers: 0, positions: rope}
