title: Induction heads
about: >-
  Two attention layers learn to copy by look-up: find this token earlier, and write what came after it. One
  layer cannot, even with as many heads.
task: {kind: copy, symbols: 32, distinct: true, length: [4, 16]}
model:
  kind: transformer
  encoder_layers: 0         # decoder-only
  decoder_layers: 2
  d_ff: 0                   # attention only
  norm: pre
  positions: learned
train: {steps: 600, optimizer: adamw, learning_rate: 0.003, weight_decay: 0.3, warmup: 50, schedule: cosine}
variants:
  two-layers: {}
  one-layer: {model: {decoder_layers: 1, heads: 8, d_k: 16, d_v: 16}}   # the same eight heads, side by side
probes: [hdkapcm, tgbxkd, cjfwapelshnoq]

lesson:
  - title: Copying by look-up
    step: 0
    view: train
    variant: two-layers
    input: hdkapcm
    focus: {layer: 1, query: 11, key: 3}
    say: >-
      The model reads hdkapcm and <eos>, then must write it again, all in one sequence. No letter comes twice, so
      one rule will do: having written k, find the earlier k and write what followed it.

  - title: A slow start
    step: 60
    chart: {measure: induction, by: step}
    say: >-
      The chart shows the most weight that any head puts just after an earlier copy of its own token.
      So far it is ${induction}, and ${exact} of copies are right.
    claims:
      - {measure: induction, below: 0.2}
      - {measure: exact, below: 0.05}

  - title: Then it clicks
    step: 300
    focus: {layer: 1, head: {most: induction}, query: 11, key: 3}
    say: >-
      The weight jumps to ${induction}, and the right answers jump with it, to ${exact}. A head that follows this
      rule is called an induction head.
    claims:
      - {measure: induction, above: 0.7}
      - {measure: exact, above: 0.85}

  - title: The induction head
    hide: [answer_key]
    step: end
    view: heads
    zoom: grid
    focus: {layer: 1, head: {most: induction}, query: 11, key: 4}
    ask:
      question: The input is hdkapcm, and the answer has reached k. Where does that row look?
      choices: [At the earlier k, At the a after it, At the d before it]
      answer: 1
      because: It must fetch the letter to write.
    say: It puts ${next} there. But how does the a know that it follows a k?
    claims:
      - {name: next, measure: weight, queries: 11, keys: 4, above: 0.6}

  - title: The layer below
    focus: {layer: 0, head: {most: previous_token}, query: 4, key: 3}
    say: >-
      Layer 0 told it. On average this head puts ${back} of its weight one place back, so the a stores that it saw
      a k. Layer 1 makes its key from that: "I come after k".
    claims:
      - {name: back, measure: previous_token, layer: 0, above: 0.25}

  - title: Cut the chain
    focus: {layer: 1, head: {most: induction}, query: 11, key: 4}
    interventions: [{do: mute, layer: 0}]
    say: >-
      With layer 0 muted, the induction head is untouched but has nothing to match. The pattern falls to ${faded},
      and ${left} of copies are right.
    claims:
      - {name: faded, measure: induction, layer: 1, below: 0.3}
      - {name: left, measure: exact, below: 0.05}

  - title: One layer
    view: compare
    input: cjfwapelshnoq    # long, since one layer can copy a short string by position
    chart: {measure: exact, by: step}
    ask:
      question: Put the same eight heads side by side in one layer. Can they learn the look-up?
      choices: ["Yes", "No"]
      answer: 1
      because: A key in the first layer knows only its own letter and position.
    say: One layer gets ${one} right, with ${weak} on the pattern. Two layers get ${two}.
    claims:
      - {name: one, measure: exact, variant: one-layer, below: 0.4}
      - {name: weak, measure: induction, variant: one-layer, below: 0.4}
      - {name: two, measure: exact, variant: two-layers, above: 0.97}

  - title: Where it stops
    chart: {measure: exact, by: length}
    say: >-
      What one layer does copy is short, where position is guide enough. From 12 letters up it gets ${long}. Large
      language models have induction heads too, but there they are one mechanism among many.
    claims:
      - {name: long, measure: exact, variant: one-layer, length: {from: 12, to: 16}, below: 0.05}
