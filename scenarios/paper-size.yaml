title: The base Transformer, full size
about: >-
  The base model of "Attention Is All You Need", with its optimizer and warm-up, on the dates task. It is too
  big to train here: walk through it, and take its first few steps.
task: {kind: dates, valid_size: 8}
model:
  kind: transformer
  encoder_layers: 6
  decoder_layers: 6
  d_model: 512
  heads: 8
  d_ff: 2048
  dropout: 0.1
  tie_embeddings: true
train:
  steps: 4
  batch: 8
  learning_rate: 0.0007     # the paper's peak: 1 / √(512 × 4,000)
  warmup: 4000
  schedule: inverse_sqrt
  betas: [0.9, 0.98]
  epsilon: 1e-9
  label_smoothing: 0.1
  eval_every: 0             # measure at the first and last steps only
probes:
  - September 20, 2025

lesson:
  - title: The real thing
    step: 0
    view: flow
    phase: embed
    input: September 20, 2025
    focus: {site: encoder, layer: 0, head: 0, query: 0, key: 0}
    say: >-
      Six encoder and six decoder layers, 512 wide: ${size} parameters. The paper counts 65 million, because its
      vocabulary has about 37,000 tokens and ours a few dozen.
    claims:
      - {name: size, measure: parameters, above: 44000000, below: 44300000}

  - title: Count the heads
    view: heads
    zoom: heads
    ask:
      question: Each attention has 8 heads. There are 6 encoder layers and 6 decoder layers. How many heads in all?
      number: 144
      because: An encoder layer has one attention and a decoder layer two, so 18 × 8.
    say: None has a job yet. The best has ${best} of its weight on the answer key, which is about chance.
    claims:
      - {name: best, measure: alignment, below: 0.4}

  - title: One head
    view: scores
    focus: {site: cross, layer: 5, head: 0, query: 6, key: 2}
    say: >-
      Each head projects all 512 numbers to a query, a key and a value of 64, and divides its scores by √64 = 8.
      The arithmetic is the one you did by hand.

  - title: Where the parameters are
    view: flow
    phase: feed_forward
    focus: {site: encoder, layer: 0, head: 0, query: 0, key: 0}
    ask:
      question: Attention has four 512 × 512 matrices. Feed-forward has two of 512 × 2,048. Which holds more?
      choices: [Attention, Feed-forward, They are equal]
      answer: 1
      because: 2.1 million against 1.0 million.
    say: Two thirds of an encoder layer is not attention at all.

  - title: The first steps
    step: end
    phase: update
    say: >-
      The rate climbs for 4,000 steps, so it is still only ${rate}. Each step works out a gradient for every
      parameter, and moves it by about that much at most.
    claims:
      - {name: rate, measure: learning_rate, below: 0.000001}

  - title: Where it stops
    view: train
    say: >-
      It gets ${exact} of dates right. The paper trained for 100,000 steps of about 25,000 tokens a side, in
      12 hours on 8 GPUs. Every part of it is one that you have seen in small.
    claims:
      - {measure: exact, below: 0.01}
