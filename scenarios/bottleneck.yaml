title: The bottleneck
about: >-
  Why attention was invented. Two RNNs copy strings of random letters: one through a single fixed vector, one
  with attention. Their accuracy by input length is figure 2 of Bahdanau's paper in small.
task:
  kind: copy
  length: [2, 20]
  valid_length: [2, 30]     # measured past the trained lengths
  valid_size: 400
model: {kind: rnn}
train: {steps: 800, learning_rate: 0.01, schedule: cosine, eval_every: 50}
variants:                   # each is laid over the rest of the file, and they train side by side
  attention: {}
  fixed: {model: {score: none}}
  attention-10: {task: {length: [2, 10]}}
  fixed-10: {model: {score: none}, task: {length: [2, 10]}}
probes: [hdkapcmfbjoeglni, gbkd, cjfapelh, nbhekcoagmdpfjlibhnekcgaomdf]

lesson:
  - title: One vector for everything
    step: 0
    view: flow
    phase: context
    variant: fixed
    variants: [attention, fixed]
    input: hdkapcmfbjoeglni
    say: >-
      The task is to copy a string. This model has no attention: its encoder packs the whole input into 64
      numbers, and the decoder gets those same numbers for every letter.

  - title: Short and long inputs
    step: end
    view: compare
    chart: {measure: exact, by: length}
    ask:
      question: It trains on strings of 2 to 20 letters. Which will it learn to copy?
      choices: [All of them, Only short ones, None]
      answer: 1
      because: The vector stays the same size as the input grows.
    say: >-
      The fixed model gets ${short} right at up to 4 letters, and ${long} at 15 to 20.
    claims:
      - {name: short, measure: exact, length: {from: 2, to: 4}, above: 0.85}
      - {name: long, measure: exact, length: {from: 15, to: 20}, below: 0.05}

  - title: Keep every state
    variant: attention
    say: >-
      The attention model keeps the encoder's state for each letter, and makes a fresh context for each letter it
      writes. At 15 to 20 letters it gets ${kept} right. The table covers all lengths, up to 30.
    claims:
      - {name: kept, measure: exact, length: {from: 15, to: 20}, above: 0.85}

  - title: Copying is a diagonal
    view: heads
    zoom: grid
    focus: {query: 8, key: 8}
    say: >-
      It need only keep its place. The row for b puts ${near} on b and its two neighbours. A neighbour will do,
      since each encoder state also knows the letters beside it.
    claims:
      - {name: near, measure: weight, queries: 8, keys: [7, 8, 9], above: 0.7}

  - title: Partial credit
    view: compare
    chart: {measure: bleu, by: length}
    say: >-
      BLEU gives credit for runs of up to four right tokens, from 0 to 100. At 15 to 20 letters the fixed vector
      scores ${some}, and attention ${most}.
    claims:
      - {name: some, measure: bleu, variant: fixed, length: {from: 15, to: 20}, below: 40}
      - {name: most, measure: bleu, variant: attention, length: {from: 15, to: 20}, above: 95}

  - title: Longer than it has seen
    variants: [attention, fixed, attention-10, fixed-10]
    chart: {measure: exact, by: length}
    ask:
      question: Two more models trained on at most 10 letters. Will the one with attention copy 18?
      choices: ["Yes, attention has no limit", Seldom or never]
      answer: 1
      because: It never had to keep its place for so long.
    say: >-
      attention-10 gets ${within} right at up to 10 letters, and ${beyond} at 17 to 20.
    claims:
      - {name: within, measure: exact, variant: attention-10, length: {from: 2, to: 10}, above: 0.95}
      - {name: beyond, measure: exact, variant: attention-10, length: {from: 17, to: 20}, below: 0.2}

  - title: Figure 2, in small
    chart: {measure: bleu, by: length}
    say: >-
      Bahdanau, Cho and Bengio drew these four curves for English to French, trained on up to 30 and 50 words.
      Here too, attention trained on short inputs (attention-10) beats a fixed vector trained on long ones
      (fixed).
    claims:
      - {measure: bleu, variant: attention-10, minus: fixed, length: {from: 8, to: 15}, above: 20}

  - title: Where it stops
    view: train
    chart: {measure: exact, by: length}
    input: nbhekcoagmdpfjlibhnekcgaomdf
    on_its_own: true
    say: >-
      Past its trained lengths attention loses its place too: ${far} right at 28 to 30. And random letters are
      the worst case for one vector, since they cannot be compressed as language can.
    claims:
      - {name: far, measure: exact, length: {from: 28, to: 30}, below: 0.3}
