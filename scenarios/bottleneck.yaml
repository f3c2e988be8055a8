title: The bottleneck
about: >-
  Why attention was invented. Two models copy strings of random letters: one through a single list of 64 numbers, and one
  with attention. Follow their wires, and see which copes as the strings grow.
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
  - title: Before there was attention
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: encode
    variant: fixed
    variants: [fixed]
    input: cjfapelh
    point: {boxes: [input, encoder, output]}
    say: >-
      This model must copy the bottom row to the top, with no attention. Its encoder is an [[RNN]]: it reads a letter at a time,
      in both directions, and at each one updates a [[vector]] (a list of numbers). That is its [[state]], h.

  - title: One vector for everything
    phase: context
    point: {boxes: [summary]}
    say: >-
      Follow the one wire from the encoder up to the decoder. It carries what the encoder knows when it has finished reading: 64
      numbers. The decoder must write every letter from those. This is the [[bottleneck]].
    recap: Without attention, the whole input must pass through one vector of fixed size.

  - title: What can it learn to copy?
    step: end
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    ask:
      step: 0
      question: >-
        The chart shows how many strings of each length it copies with no mistake: none yet. It will train on 2 to 20 letters. Which
        will it learn?
      choices: [All of them, Only short ones, None]
      answer: 1
      why_not:
        - A longer string gets no more room than a short one.
        - A few letters fit easily in 64 numbers.
      because: The string grows, but the vector does not.
    say: It gets ${short} right at 2 to 4 letters, and ${long} at 15 to 20.
    claims:
      - {name: short, measure: exact, length: {from: 2, to: 4}, above: 0.85}
      - {name: long, measure: exact, length: {from: 15, to: 20}, below: 0.05}

  - title: Keep every state
    view: flow
    picture: wirings
    panels: [map]
    phase: context
    variant: attention
    variants: [attention, fixed]
    focus: {query: 3, key: top}
    say: >-
      In 2014, Bahdanau, Cho and Bengio found a way round. The model on the right has its one wire. The one on the left keeps every
      h, with a wire from each. So a longer string gets more room.

  - title: A fresh context for each letter
    picture: map
    panels: [map]
    input: hdkapcmfbjoeglni
    focus: {query: 8, key: top}
    point: {boxes: [output, query, attention, context, input]}
    say: >-
      To write b, the decoder asks with a query, and gets a context made for that letter. Its weights on f, b and j sum to ${near}.
      A neighbour of b will do, since each h also knows the letters beside it.
    recap: Attention keeps a state for each input token, and makes a fresh context for each output token.
    claims:
      - {name: near, measure: weight, queries: 8, keys: [7, 8, 9], above: 0.7}

  - title: The same test, with attention
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    say: >-
      Both models had the same training. At 15 to 20 letters, the one with attention (■) copies ${kept} of strings. The one with a
      fixed vector (●) copies ${lost}.
    recap: One vector fails as the input grows. Attention copes with every length that it trained on.
    claims:
      - {name: kept, measure: exact, length: {from: 15, to: 20}, above: 0.85}
      - {name: lost, measure: exact, variant: fixed, length: {from: 15, to: 20}, below: 0.05}

  - title: Partial credit
    chart: {measure: bleu, by: length}
    say: >-
      So far, one wrong letter has failed a whole string. [[BLEU]] gives credit for runs of one to four right letters, from 0 to 100.
      At 15 to 20 letters the fixed vector (●) earns ${some}, and attention (■) ${most}.
    claims:
      - {name: some, measure: bleu, variant: fixed, length: {from: 15, to: 20}, below: 40}
      - {name: most, measure: bleu, variant: attention, length: {from: 15, to: 20}, above: 95}

  - title: An unfair race
    variant: attention-10
    variants: [fixed, attention-10]
    ask:
      step: 0
      question: >-
        Start again. "attention-10" trains on at most 10 letters, and "fixed" on up to 20. Which will have the higher BLEU at 8 to 15?
      choices: [attention-10, fixed, They tie]
      answer: 0
      why_not:
        - It has practised those lengths, but they still overfill its vector.
        - Only one of them has a bottleneck.
      because: Practice does not widen the bottleneck.
    say: At 8 to 15 letters, attention-10 (▲) leads by ${lead}, though it never trained on more than 10.
    claims:
      - {name: lead, measure: bleu, variant: attention-10, minus: fixed, length: {from: 8, to: 15}, above: 20}

  - title: The paper's figure, in small
    variants: [attention, fixed, attention-10, fixed-10]
    say: >-
      Here are both kinds of model, each trained on up to 10 and up to 20 letters. Figure 2 of Bahdanau's paper has these four
      curves for English to French, with up to 30 and 50 words.

  - title: Where it stops
    variant: attention
    variants: [attention, attention-10]
    chart: {measure: exact, by: length}
    say: >-
      Far past its trained lengths, attention fails too: ▲ copies ${beyond} at 17 to 20 letters, and ■ ${far} at 28
      to 30. And our test was hard on one vector: real language is easier to sum up than random letters.
    recap: Attention removes the bottleneck. It still fails on inputs far longer than it trained on.
    claims:
      - {measure: exact, variant: attention-10, length: {from: 2, to: 10}, above: 0.95}
      - {name: beyond, measure: exact, variant: attention-10, length: {from: 17, to: 20}, below: 0.2}
      - {name: far, measure: exact, length: {from: 28, to: 30}, below: 0.3}
