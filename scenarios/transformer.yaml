title: The Transformer, part by part
about: >-
  The dates again, with no recurrence: an encoder, a masked decoder, and cross attention between them. Walk
  through one layer, then set the model beside an RNN.
task: {kind: dates}
model: {kind: transformer}  # the defaults: 2 + 2 layers, d_model 64, 4 heads, d_ff 128
train: {steps: 700, learning_rate: 0.003, warmup: 50, schedule: cosine}
variants:
  transformer: {}
  rnn: {model: {kind: rnn}}
probes:
  - September 20, 2025
  - 18 Jun 2025
  - 11-09-1989

lesson:
  - title: Attention and nothing recurrent
    step: end
    view: train
    variant: transformer
    input: September 20, 2025
    focus: {site: cross, head: {most: alignment}}
    say: >-
      No state is passed from token to token here. Attention alone moves information between them, and
      ${exact} of unseen dates come out right.
    claims:
      - {measure: exact, above: 0.95}

  - title: Three places to attend
    view: heads
    zoom: heads
    say: >-
      Each small grid is one head, and the arrows reach all 24. In the encoder, at the top, the input looks at
      itself. In the decoder the output looks at itself. In cross attention the output looks at the input.

  - title: Tokens get a position
    view: flow
    phase: embed
    focus: {site: encoder, layer: 0, head: 0, query: 10, key: 14}
    say: >-
      All characters go in at once, so nothing shows their order. A pattern of waves, different at each
      position, is added to each embedding.

  - title: Self-attention
    phase: query
    say: >-
      This is the by-hand lesson, four heads at a time. Each head projects the whole of every token's 64 numbers
      to a query, a key and a value of 16. No head gets only a slice.

  - title: Add, then normalise
    phase: residual
    say: >-
      The heads' contexts are joined and added to what the token already held: the residual. Layer norm then
      brings each token's numbers back to a steady size.

  - title: Feed-forward
    phase: feed_forward
    ask:
      question: Next comes a small two-layer network. Can it move information from one token to another?
      choices: ["Yes", "No"]
      answer: 1
      because: It runs on each token alone.
    say: >-
      Attention gathers, and the feed-forward network works on what was gathered. Together they are one encoder layer.

  - title: The decoder may not look ahead
    view: heads
    zoom: grid
    focus: {site: decoder, layer: 0, head: 0, query: 4, key: 2}
    say: >-
      In training the decoder is given the whole answer at once. A mask hides every later token from each row,
      so the upper triangle has no weight at all.
    claims:
      - {measure: weight, queries: {from: 0, to: 4}, keys: {from: 5, to: 10}, below: 0.000001}

  - title: Cross attention
    focus: {site: cross, head: {most: alignment}, query: 3, key: 17}
    say: >-
      Queries come from the decoder; keys and values come from the encoder. This is the job that Bahdanau's
      attention did. The best head puts ${aligned} of its weight on the answer key.
    claims:
      - {name: aligned, measure: alignment, site: cross, above: 0.7}

  - title: Mute it
    view: train
    interventions: [{do: mute, site: cross}]
    ask:
      question: We mute every cross head. What does the decoder write?
      choices: [The right date, The same thing for every input]
      answer: 1
      because: Nothing else connects it to the input.
    say: >-
      ${muted} of dates are right. Press ] for another input, and watch the answer.
    claims:
      - {name: muted, measure: exact, below: 0.01}

  - title: What runs in parallel
    view: compare
    variants: [transformer, rnn]
    chart: {measure: exact, by: step}
    say: >-
      See "in sequence": the steps that must wait for one another. An RNN needs one for each token. A Transformer
      trains on all tokens at once, and needs one for each layer. When it writes, it too goes a token at a time.

  - title: The path between two tokens
    ask:
      question: The first and last characters are 17 apart. How many hops join them in an RNN encoder, and in self-attention?
      choices: [17 and 17, 17 and 1, 1 and 17]
      answer: 1
      because: Every token scores every other. The price is n × n scores.
    say: >-
      On short dates that buys nothing: the RNN gets ${rnn.exact} too. It pays on long texts and parallel hardware.
    claims:
      - {measure: exact, variant: rnn, above: 0.95}
