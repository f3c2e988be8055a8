title: Why a block has its other parts
about: >-
  Attention is one of four parts in a Transformer's block. Take out each of the other three, and watch what goes wrong
  with no feed-forward layer, no residual connection, and no norm.
task: {kind: reverse, symbols: 8, length: [3, 6], valid_size: 128}
model: {kind: transformer, encoder_layers: 0, decoder_layers: 6, d_model: 32, heads: 2, d_ff: 64}
train: {steps: 800, warmup: 150, schedule: cosine, pace: 300}
variants:
  feed-forward: &moods
    task:
      kind: pairs
      tokens: words
      valid: 0
      examples: [[very good, happy], [very bad, sad], [not good, sad], [not bad, happy]]
    model: {decoder_layers: 1, heads: 1}
    interventions: [{do: uniform, training: true}]   # attention can then only take the mean
  no feed-forward:
    <<: *moods
    model: {decoder_layers: 1, heads: 1, d_ff: 0}
  residual: {}
  no residual: {model: {residual: false}}
  # qk_norm keeps the scores from running away in both, so that only the block's own norm differs.
  norm: {model: {decoder_layers: 4, norm: pre, qk_norm: true}, train: {learning_rate: 0.06}}
  no norm: {model: {decoder_layers: 4, norm: none, qk_norm: true}, train: {learning_rate: 0.06}}

lesson:
  - title: Four parts
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: feed_forward
    variant: feed-forward
    variants: [feed-forward, no feed-forward]
    input: not bad
    focus: {layer: 0, head: 0, query: 3, key: top}
    say: >-
      One layer, also called a block, has attention, a [[feed-forward]] box, the thick line that runs past each box to a ⊕, and a [[norm]]. We will take out the last three in turn.
      This model reads two words, and says "happy" or "sad". The orange mark says that we make it weigh all words alike.

  - title: Can adding be enough?
    point: {boxes: [self_attention]}
    ask:
      when: after
      question: >-
        Attention adds up what each word hands over. Say that a sum above 0 means happy, "good" is 2, and "bad" is −2. To make "not good" sad,
        let "not" be −3. What is the sum for "not bad"?
      number: -5
      because: −3 − 2 = −5, which is sad, and wrong.
    say: No other numbers would do either. "not" must turn the next word round, and a sum cannot.

  - title: No feed-forward
    step: end
    view: compare
    panels: [curves]
    chart: {measure: exact, by: step}
    ask:
      step: 0
      question: >-
        Two models train on "very good", "very bad", "not good" and "not bad". Their attention only takes a mean. How many of the four will the one with
        no feed-forward box get right?
      choices: [All four, Three at most, None]
      answer: 1
      why_not:
        - It has only sums, and a norm.
        - A sum can fit some of them.
      because: It has only sums, and a norm.
    say: It gets ${without}, and its twin ${with}. The twin's feed-forward box sets negative numbers to 0, so a number can stay 0 until both words push it up.
    recap: Attention blends. The feed-forward layer can react to a combination, as a blend cannot.
    claims:
      - {name: with, measure: exact, variant: feed-forward, above: 0.99}
      - {name: without, measure: exact, variant: no feed-forward, below: 0.76}

  - title: No way past the boxes
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: residual
    variant: no residual
    variants: [residual, no residual]
    input: bdaceg
    focus: {layer: 0, head: 0, query: 4, key: top}
    point: {boxes: [residual]}
    say: >-
      This model has six layers, and must reverse a string. Its thick line is cut at every box: it has no [[residual connection]]. So what a box gives
      replaces a token's vector, and is not added to it.

  - title: One blend
    picture: numbers
    panels: [phase]
    say: >-
      Each row is one token's vector, as colours. On the left they go into the first attention, and all differ. On the right they come out, each a
      blend of those up to it, and so more alike.

  - title: Six blends
    focus: {layer: 5, head: 0, query: 4, key: top}
    hide: [model]
    ask:
      when: after
      question: Five more layers each take a blend of those blends. What will the rows look like in the last?
      choices: [All different again, All 0, All the same]
      answer: 2
      why_not:
        - Nothing brings a token's own vector back.
        - The norm keeps up their length.
      because: Nothing brings a token's own vector back.
    say: Their likeness, on a scale up to 1, is ${alike}. With residual connections it is ${apart}.
    claims:
      - {name: alike, measure: stream_likeness, above: 0.99}
      - {name: apart, measure: stream_likeness, variant: residual, below: 0.85}

  - title: It cannot learn
    step: end
    view: compare
    panels: [curves]
    say: >-
      The top of the model cannot tell its tokens apart, and training finds no way out: ${lost} of strings are right, against ${kept}. With the ⊕, a
      box need only make a small change, and all else gets through.
    recap: With no residual connection, blends of blends make every token alike.
    claims:
      - {name: lost, measure: exact, variant: no residual, below: 0.05}
      - {name: kept, measure: exact, variant: residual, above: 0.9}

  - title: What a norm does
    view: flow
    picture: vector
    panels: [phase]
    phase: feed_forward
    variant: norm
    variants: [norm, no norm]
    focus: {layer: 3, head: 0, query: 10, key: top}
    say: >-
      Here is the top of a trained model. Every box has added to this vector, so it has grown long: see "length". But a
      box reads it through a norm, which subtracts the mean, divides by the spread, and gives each column a learned
      scale and shift. So each norm's line stays short.
    claims:
      - {measure: exact, above: 0.9}

  - title: No norm
    view: compare
    panels: [curves]
    ask:
      step: 0
      question: >-
        Its twin has no such norm, so a longer vector makes each box add more. Both train in large steps, at a [[learning rate]] of 0.06. How will the twin do?
      choices: [Far worse, The same, Better]
      answer: 0
      why_not:
        - Each layer now enlarges what the last one enlarged.
        - It is simpler, but nothing holds its numbers down.
      because: Each layer enlarges what the last one enlarged.
    say: It gets ${wild} right, against ${steady}.
    claims:
      - {name: wild, measure: exact, variant: no norm, below: 0.5}
      - {name: steady, measure: exact, variant: norm, above: 0.9}

  - title: Numbers that run away
    step: 240
    view: flow
    picture: vector
    panels: [phase]
    phase: feed_forward
    variant: no norm
    say: >-
      This is the twin at step 240. Read "length" from the bottom up: over all tokens, the vectors end ${long} long on average. The scores for the next token are made
      straight from them, so it is very sure, and often wrong.
    recap: With no norm, each box enlarges what the last one enlarged, and large steps wreck training.
    claims:
      - {name: long, measure: stream_length, above: 100}

  - title: Where it stops
    step: end
    view: compare
    panels: [curves]
    say: >-
      We chose each case to show its fault. With small steps, a model of this size trains without a norm. And attention that is free to move can do some of a
      feed-forward layer's work. The deeper a model is, the more it needs its residuals and norms.
