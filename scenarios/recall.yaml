title: recall
task: {kind: recall}
model: {kind: transformer, encoder_layers: 0, attention: linear}
