title: Heads take roles
about: >-
  A decoder with two layers of two heads learns to copy. Read each head's job from its grid, predict what muting
  it will do, and see. Then check whether more heads are better.
task: {kind: copy, symbols: 32, distinct: true, length: [4, 12]}
model:
  kind: transformer
  encoder_layers: 0         # decoder-only: input and answer are one sequence
  decoder_layers: 2
  heads: 2
  d_ff: 0                   # attention only
  norm: pre
  positions: learned
train:
  steps: 1800
  optimizer: adamw
  learning_rate: 0.005
  weight_decay: 0.7         # wears away what is not needed, so the roles come out clean
  warmup: 50
  schedule: cosine
variants:
  copy: {}
  one-head:
    task: {kind: reverse}
    model: {encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
  four-heads:
    task: {kind: reverse}
    model: {encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 4}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: Four heads, no jobs
    step: 0
    view: heads
    zoom: heads
    variant: copy
    variants: [copy]
    input: hdkapcm
    say: >-
      This model reads a string, then <eos>, and must write the string again, all in one sequence. It has two
      layers of two heads. Nothing tells any head what to do.

  - title: They divide the work
    keep_hidden: [muted]
    step: end
    say: >-
      It now copies ${exact} of strings, and the grids differ. Each caption names the simple pattern that holds
      most of that head's weight. Here "answer key" is the input letter to be written next.
    claims:
      - {measure: exact, above: 0.97}

  - title: A previous-token head
    keep_hidden: [muted]
    zoom: grid
    focus: {layer: 0, head: {most: previous_token}, query: 4, key: 3}
    say: >-
      This head looks one place back: the row that reads a puts ${back} on k. So each position learns which letter
      came before it.
    claims:
      - {name: back, measure: weight, queries: 4, keys: 3, above: 0.5}

  - title: A head that finds the next letter
    keep_hidden: [muted]
    focus: {layer: 1, head: {most: alignment}, query: 11, key: 4}
    say: >-
      In the answer half, this head of layer 1 looks at the input letter that must be written next. ${found} of
      its weight is there.
    claims:
      - {name: found, measure: alignment, layer: 1, above: 0.5}

  - title: Mute the previous-token head
    keep_hidden: [muted]
    interventions: [{do: mute, layer: 0, head: {most: previous_token}}]
    ask:
      question: We mute the head that looks one place back. The other three stay on. How many copies are still right?
      choices: [About three quarters, About half, Almost none]
      answer: 2
      because: Layer 1 finds its place by what that head wrote.
    say: ${broken} are right, and the weight on the next letter has fallen to ${lost}.
    claims:
      - {name: broken, measure: exact, below: 0.15}
      - {name: lost, measure: alignment, layer: 1, below: 0.45}

  - title: Mute its neighbour
    hide: [muted]
    interventions: [{do: mute, layer: 0, head: {least: previous_token}}]
    ask:
      question: Now we mute the other head of layer 0 in its place. Is that as bad?
      choices: [Just as bad, Much less bad]
      answer: 1
      because: Heads of one layer need not matter equally.
    say: ${spared} of copies are right. Each head had a grid to show, but only muting told us which one is needed.
    claims:
      - {name: spared, measure: exact, above: 0.5}

  - title: Your turn
    view: train             # the captions in Heads would give the answer away
    say: >-
      Pick a head of layer 1 (L1) with { and }, predict, press m, and watch "whole". Two heads may share one job,
      so that either can be spared. Which number a role gets is luck: it changes with the seed.

  - title: Is more better?
    view: compare
    variant: one-head
    variants: [one-head, four-heads]
    focus: {site: cross}
    chart: {measure: exact, by: step}
    ask:
      question: Two other models of one size reverse strings, with one head a layer and with four. Which ends better?
      choices: [One head, Four heads, They tie]
      answer: 2
      because: Reversing needs only one look for each letter.
    say: They get ${one} and ${four}. More heads help only where there are several things to look at.
    claims:
      - {name: one, measure: exact, variant: one-head, above: 0.95}
      - {name: four, measure: exact, variant: four-heads, above: 0.95}
