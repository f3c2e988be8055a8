title: Heads take roles
about: >-
  A decoder with two layers of two heads learns to copy. Read each head's job from its grid, predict what muting
  it will do, and see. Then try one head against four.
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
    task: {kind: dates}
    model: {decoder_layers: 1, d_model: 24, d_ff: 48, heads: 1}
  four-heads:
    task: {kind: dates}
    model: {decoder_layers: 1, d_model: 24, d_ff: 48, heads: 4}

lesson:
  - title: A decoder alone
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: context
    variant: copy
    variants: [copy]
    input: hdkapcm
    focus: {layer: 0, head: 0, query: 4, key: top}
    point: {boxes: [input, self_attention]}
    say: >-
      This model is one tower, with no feed-forward. It reads a string and <eos>, and must write the string again. It has two [[layers]] of two [[heads]]:
      the small squares. As in most newer models, the [[norm]] stands before each box, and not after the ⊕.

  - title: Four heads, no jobs
    view: heads
    zoom: heads
    panels: [heads]
    keep_hidden: [muted]
    say: >-
      Here is each head's grid: L is its layer, and H its number. The mask hides later tokens, which leaves a triangle. Before training all four look much
      alike, and nothing will tell any of them what to do.
    claims:
      - {measure: previous_token, below: 0.3}

  - title: They divide the work
    step: end
    panels: [heads, measures]
    keep_hidden: [muted]
    say: >-
      After training it copies ${exact} of unseen strings, and the grids differ. A stripe is a head with a rule. The line under its name gives the
      rule, and the share of its weight that follows it.
    recap: Heads start alike, and training gives them different jobs.
    claims:
      - {measure: exact, above: 0.97}

  - title: One head looks one place back
    zoom: grid
    panels: [attention]
    focus: {layer: 0, head: {most: previous_token}, query: 4, key: 3}
    point: {rows: 4}
    keep_hidden: [muted, answer_key]
    say: >-
      This is a head of layer 0. The lit row reads a, and puts ${back} on the k just before it. Most rows do likewise. It is called a
      previous-token head.
    claims:
      - {name: back, measure: weight, queries: 4, keys: 3, above: 0.5}

  - title: Another finds the next letter
    focus: {layer: 1, head: {most: alignment}, query: 11, key: 4}
    panels: [attention, measures]
    keep_hidden: [muted]
    say: >-
      This is a head of layer 1. From the <eos> row down, the model writes its copy, and the dots mark the letter that it needs next. On unseen
      strings, ${found} of the weight is on that [[right place]].
    claims:
      - {name: found, measure: alignment, layer: 1, above: 0.5}

  - title: Mute the previous-token head
    view: train
    panels: [answers]
    interventions: [{do: mute, layer: 0, head: {most: previous_token}}]
    ask:
      step: end
      question: These copies are right. We [[mute]] the head that looks one place back, so its output is 0. The other three stay on. How many stay right?
      choices: [About three quarters, About half, Almost none]
      answer: 2
      why_not:
        - Heads do not each copy a quarter of the strings. One builds on another.
        - Every copy needs that head, at almost every letter.
      because: Layer 1 finds its place by what that head wrote.
    say: ${broken} of unseen strings are right.
    claims:
      - {name: broken, measure: exact, below: 0.15}

  - title: The damage is one layer up
    view: heads
    zoom: grid
    panels: [attention]
    point: {rows: {from: 8, to: 14}}
    keep_hidden: [muted]
    interventions: [{do: mute, layer: 0, head: {most: previous_token}}]
    say: >-
      Here is the head of layer 1 again, with that mute still on. We did not touch it, yet most of its weight has left
      the dots. It makes its
      queries and keys from what layer 0 adds to each token.
    recap: A head can build on what a head of an earlier layer wrote.
    claims:
      - {measure: alignment, layer: 1, below: 0.45}

  - title: Mute its neighbour
    view: train
    panels: [answers]
    interventions: [{do: mute, layer: 0, head: {least: previous_token}}]
    ask:
      step: end
      question: All four heads are on again. Now we mute the other head of layer 0. How many copies stay right?
      choices: [Most or all, About a quarter, Almost none]
      answer: 0
      why_not:
        - The head that looks back is still on, and layer 1 needs little else.
        - Sharing a layer does not mean sharing a job.
      because: Heads of one layer need not matter equally.
    say: ${spared} are right. Each head had a grid to show, but only muting told us which is needed.
    recap: A grid shows where a head looks. Muting shows whether it is needed.
    claims:
      - {name: spared, measure: exact, above: 0.5}

  - title: Your turn
    view: heads
    zoom: tiles
    panels: [heads, measures]
    say: >-
      Pick a head of layer 1 (L1) with the arrows, and press m to mute it. Each caption says how many copies would stay right without that head. A mute stays on
      until you press m on it again. Two heads may share one job, so try both together.

  - title: Is more better?
    view: flow
    picture: wirings
    panels: [map]
    phase: context
    variant: one-head
    variants: [one-head, four-heads]
    input: 18 Jun 2025
    focus: {layer: 0, head: 0, query: 18, key: top}
    point: {boxes: [self_attention]}
    ask:
      step: 0
      question: >-
        These two models, of equal size, learn to rewrite dates with a single layer. The left has one wide head, and the right four narrow ones.
        Which ends better?
      choices: [One head, They tie, Four heads]
      answer: 2
      why_not:
        - However wide it is, one head has only one row of weights for each token.
        - They have as many numbers, but not as many looks.
      because: One head gives a token one blend, and four give it four.
    say: The picture shows one digit, which both may get right. But of whole dates, one head gets ${one} right, and four get ${four}.
    claims:
      - {name: one, measure: exact, variant: one-head, below: 0.93}
      - {name: four, measure: exact, variant: four-heads, above: 0.88}
      - {measure: exact, variant: four-heads, minus: one-head, above: 0.03}

  - title: Several looks at once
    view: heads
    zoom: tiles
    panels: [heads]
    variant: four-heads
    keep_hidden: [muted, answer_key]
    say: >-
      Here are the four on "18 Jun 2025". The bottom 11 rows write the answer, and their bright cells differ from head to head. One head would have to
      average those into a single blend. That is why there are several.
    recap: Several heads let a token fetch several things at once, and keep them apart.

  - title: Where it stops
    view: compare
    panels: [curves]
    chart: {measure: exact, by: step}
    say: >-
      More heads do not always help: where one look is enough, one head does as well. Nor does every head have a job that you
      can name: the copying model was trained in a way that keeps its roles clean.
