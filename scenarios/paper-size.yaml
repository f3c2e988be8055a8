title: The base Transformer, full size
about: >-
  The base model of "Attention Is All You Need", with its optimizer and warm-up, on the dates task. It is too
  big to train here: walk through it, meet the paper's training aids, and take its first few steps.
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
  clip: 0                   # the paper mentions no gradient clipping
  label_smoothing: 0.1
  eval_every: 0             # measure at the first and last steps only
probes:
  - September 20, 2025

lesson:
  - title: The same map, six layers high
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: embed
    input: September 20, 2025
    focus: {site: encoder, layer: 0, head: 0, query: 0, key: 0}
    say: >-
      This is the base Transformer of the 2017 paper "Attention Is All You Need". Each token is 512 numbers wide, and training must tune
      ${size} numbers, its [[parameters]]. The boxes are the ones that you know.
    recap: The paper's model has the same boxes as the small one, but wider, and more of them.
    claims:
      - {name: size, measure: parameters, above: 44000000, below: 44300000}

  - title: Count the heads
    point: {boxes: [self_attention, cross_attention]}
    ask:
      when: after
      question: Each attention box has 8 heads. There are 6 encoder layers and 6 decoder layers. How many heads are there in all?
      number: 144
      because: An encoder layer has one attention and a decoder layer two, so 18 × 8.
    say: Each of them has its own matrices, and its own grid.

  - title: One head
    view: scores
    panels: [table, values]
    focus: {site: cross, layer: 5, head: 0, query: 6, key: top}
    say: >-
      Here is one row of one head. From all 512 numbers it makes queries, keys and values of 64, and it divides its scores by √64 = 8.
      Score, softmax, blend: it is the sum that you did by hand.

  - title: Where the parameters are
    view: flow
    picture: map
    panels: [map]
    phase: embed
    focus: {site: encoder, layer: 0, head: 0, query: 0, key: 0}
    point: {boxes: [self_attention, feed_forward]}
    ask:
      when: after
      question: An attention box has four matrices of 512 × 512. A feed-forward box has two of 512 × 2,048. Which holds more parameters?
      choices: [Attention, Feed-forward, They are equal]
      answer: 1
      why_not:
        - It has twice as many matrices, but each is a quarter of the size.
        - Half as many matrices, each four times the size, make twice as much.
      because: 2.1 million against 1.0 million.
    say: Two thirds of an encoder layer is not attention at all.
    recap: Most of the parameters are in the feed-forward boxes.

  - title: One table, used twice
    phase: output
    focus: {site: cross, layer: 5, head: 0, query: 6, key: top}
    point: {boxes: [input, output]}
    say: >-
      The decoder's table of embeddings also serves as the last matrix. That is [[weight tying]]. The paper's table has about 37,000 tokens
      and ours a few dozen. With that table, these sizes give 63 million parameters; the paper itself says 65.

  - title: Random gaps
    phase: residual
    focus: {site: encoder, layer: 0, head: 0, query: 0, key: 0}
    point: {boxes: [residual]}
    say: >-
      In training, a random tenth of each box's result is set to 0 before it is added at ⊕. That is [[dropout]]. It keeps a large model
      from leaning on any one number.

  - title: A softer target
    picture: numbers
    panels: [phase]
    phase: output
    focus: {site: cross, layer: 5, head: 0, query: 6, key: top}
    say: >-
      p is the probability of the right token. Untrained, the model is sure of wrong ones. Training will aim p at about 0.9, not 1, and
      spread the rest over the other tokens. That is [[label smoothing]].
    recap: The paper's training adds weight tying, dropout, label smoothing and a long warmup.

  - title: The first steps
    step: end
    view: train
    panels: [curves]
    chart: {measure: learning_rate, by: step}
    say: >-
      The [[learning rate]] is the size of a nudge. It climbs for 4,000 steps, the [[warmup]], and then falls as 1 ÷ √step. After four
      steps it is still only ${rate}, so the parameters have hardly moved.
    claims:
      - {name: rate, measure: learning_rate, below: 0.000001}

  - title: Where it stops
    view: train
    panels: [answers]
    say: >-
      After four steps of 8 dates, it gets ${exact} right. The paper took 100,000 steps, each of about 25,000 tokens a side, in 12 hours on
      8 graphics cards. You have seen its shape, not its skill.
    claims:
      - {measure: exact, below: 0.01}
