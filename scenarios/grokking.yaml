title: grokking
task: {kind: modular}
model: {kind: transformer, encoder_layers: 0, decoder_layers: 1}
