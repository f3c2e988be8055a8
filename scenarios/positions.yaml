title: Attention cannot see order
about: >-
  Attention treats its input as a bag of tokens. Without position vectors a Transformer cannot reverse a
  string, though it can still sort one.
task: {kind: reverse}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
train: {steps: 1200, learning_rate: 0.01, warmup: 50, schedule: cosine}
variants:
  sinusoidal: {}
  learned: {model: {positions: learned}}
  none: {model: {positions: none}}
  none-sort: {model: {positions: none}, task: {kind: sort}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: Equal tokens, equal rows
    step: 0
    view: flow
    phase: embed
    variant: none
    variants: [sinusoidal, none]
    input: kdkdkdhb
    focus: {site: encoder, query: 0, key: 2}
    say: >-
      This model has no positions. Each k enters as the same row of numbers, wherever it stands, and so gets
      the same query, key and value.

  - title: Can it reverse?
    step: end
    view: compare
    chart: {measure: exact, by: step}
    input: hdkapcm
    focus: {site: cross, query: 0, key: 6}
    ask:
      question: The task is to write a string backwards. Can it learn that without positions?
      choices: ["Yes, but slowly", "No"]
      answer: 1
      because: A weighted sum is the same in any order, so abc and cab look alike.
    say: It gets ${without} right, by luck. With positions the same model gets ${with}.
    claims:
      - {name: without, measure: exact, below: 0.06}
      - {name: with, measure: exact, variant: sinusoidal, above: 0.9}

  - title: It cannot pick one k
    view: heads
    zoom: grid
    input: kdkdkdhb
    focus: {site: cross, query: 3, key: 4}
    say: >-
      This row should look at the last k. But the three k columns are identical, so that one can never get more
      than a third. It gets ${third}.
    claims:
      - {name: third, measure: weight, queries: 3, keys: 4, below: 0.334}

  - title: Add the position
    view: flow
    phase: embed
    variant: sinusoidal
    focus: {site: encoder, query: 0, key: 2}
    say: >-
      The cure is to add a vector for the position to each embedding. These are sines and cosines, from fast to
      slow, like the hands of a clock. Now no two k's are alike.

  - title: The mirror
    view: heads
    input: hdkapcm
    focus: {site: cross, query: 0, key: 6}
    say: >-
      A query can now ask for a place. The first row looks at the end, and so on: ${mirror_share} of the weight
      is on the mirrored position.
    claims:
      - {name: mirror_share, measure: mirror, site: cross, above: 0.55}

  - title: Learned positions
    view: compare
    variant: learned
    variants: [sinusoidal, learned, none]
    say: >-
      The waves are not magic. A table with one learned row for each position gets ${exact}. It has nothing
      useful for positions that training never reached.
    claims:
      - {measure: exact, above: 0.9}

  - title: Another task
    view: train
    variant: none-sort
    ask:
      question: Take the positions away again, and ask it to sort the letters. Can it learn that?
      choices: ["Yes", "No"]
      answer: 0
      because: The sorted string does not depend on the input's order.
    say: >-
      It gets ${exact} right. Its decoder has no positions either, but the causal mask lets it see what it has
      written so far.
    claims:
      - {measure: exact, above: 0.9}
