title: Shapes, tensor by tensor
about: >-
  Follow one padded batch of three phrases through an RNN with Luong's wiring. Every width is a different number, so
  each axis can be told by its size.
task:
  kind: pairs
  valid: 0.25               # with seed 0 that is "good evening"; the other three are the batch
  examples:                 # with <eos>, their sources are 10, 20 and 15 tokens long
    - [thank you, merci]
    - [see you next monday, à lundi prochain]
    - [good evening, bonsoir]
    - [good afternoon, bonjour]
model:
  kind: rnn
  cell: lstm
  embedding: 8
  encoder_hidden: 15        # each way, so the memory is 30 wide
  decoder_hidden: 7
  score: additive
  score_units: 11
  query: current
  attention_layer: 13
  attention_tanh: false
  input_feeding: true
train: {steps: 300, batch: 3, shuffle: false, learning_rate: 0.02, schedule: cosine}
probes:
  - {input: thank you, target: merci, pad_to: 20}
  - {input: see you next monday, target: à lundi prochain}
  - {input: good afternoon, target: bonjour, pad_to: 20}

lesson:
  - title: A batch of three
    step: 0
    view: flow
    picture: numbers
    panels: [phase]
    phase: tokens
    example: 0              # the batch never changes, so this stays "thank you"
    focus: {query: 0, key: 0}
    say: >-
      A tensor is a block of numbers, and its shape lists its sizes. This [[batch]] has three phrases, of 10, 20 and 15 tokens.
      [[Padding]] fills them out to the shape [3, 20]. The screen shows only the first.

  - title: Embeddings
    phase: embed
    say: >-
      Each token becomes a row of 8 numbers, its [[embedding]]. That makes [3, 20, 8]. The screen follows one phrase, so it leaves
      out the 3: see 20×8 on the right.
    recap: In [3, 20, 8], the axes are the batch, the tokens and each token's numbers.

  - title: The memory
    phase: encode
    say: >-
      The encoder, an [[LSTM]], reads both ways, with 15 numbers for each. So it leaves [3, 20, 30], which is called the memory.
      Its rows are the values that attention will blend.

  - title: Query and keys
    phase: query
    say: >-
      For one output token the decoder's state is [3, 7]. One matrix makes it the query, [3, 11]. Another makes the memory into
      keys, [3, 20, 11]. The screen stacks the queries of all 6 output tokens.

  - title: Scores
    picture: map            # the numbers would give the shape away
    panels: [map]
    phase: scores
    point: {boxes: [query, attention]}
    keep_hidden: [weights]
    ask:
      when: after
      question: The query [3, 11] meets the keys [3, 20, 11]. What shape are the scores for one output token?
      choices: ["[3, 11]", "[3, 20]", "[3, 20, 11]"]
      answer: 1
      why_not:
        - The 11 numbers are summed away, and the 20 tokens stay.
        - That is the shape after the tanh, before v sums the 11.
      because: There is one score for each input token.
    say: The [[additive score]] ends in a dot product, which sums the 11 away.
    recap: Scoring sums away the width of the keys, and leaves one number for each input token.

  - title: Padding
    picture: numbers
    panels: [phase]
    phase: mask
    input: thank you        # typed, so that the claims hold whichever example is held out
    target: merci
    pad_to: 20
    focus: {query: 0, key: 10}
    ask:
      when: after
      question: Ten of these 20 tokens are padding (∅). A [[mask]] sets their scores to −∞. After softmax, how much weight do they get in all?
      number: 0
      because: e to the power of −∞ is 0.
    say: The ten real tokens share all of it. The shape is still [3, 20].
    claims:
      - {measure: weight, keys: {from: 10, to: 19}, below: 0.000000001}
      - {measure: weight, keys: {from: 0, to: 9}, above: 0.9999}

  - title: The context
    picture: map
    panels: [map]
    phase: context
    point: {boxes: [attention, context]}
    example: 0
    focus: {query: 0, key: 0}
    ask:
      when: after
      question: Now the weights blend the values. What shape is the context for one output token?
      choices: ["[3, 11]", "[3, 20]", "[3, 30]"]
      answer: 2
      why_not:
        - Keys are 11 wide, but it is the values that are blended.
        - That is the weights' shape. The sum runs over the 20.
      because: It is a blend of memory rows.
    say: The 20 tokens are summed away, so any input length gives this shape.
    recap: The weighted sum removes the input's length. The context is as wide as one value.

  - title: The attention vector
    picture: numbers
    panels: [phase]
    phase: mix
    say: >-
      Context and state, 30 + 7 wide, go through one matrix and come out as the [[attention vector]], [3, 13]. This 13 and the
      score's 11 are different settings, though both get called the attention size.

  - title: Round again
    picture: map
    panels: [map]
    phase: cell
    focus: {query: 1, key: 0}
    point: {boxes: [attention_layer, decoder]}
    ask:
      when: after
      question: >-
        For the next token, the cell reads an embedding, [3, 8], joined to that attention vector, [3, 13]. How wide is its input?
      number: 21
      because: 8 + 13 = 21.
    say: That is [[input feeding]]. For the first token, the 13 are zeros.

  - title: Every shape at once
    picture: shapes
    panels: [map, phase]
    phase: context
    say: >-
      The list on the left has each shape for one phrase: 20 input tokens and 6 output tokens. Every width differs, so you can tell
      an axis by its size. Press ↑ and ↓ to walk through it.

  - title: Where it stops
    step: end
    view: train
    panels: [curves]
    say: >-
      The shapes fit, so it trains. It learns its three phrases by heart, to a loss of ${train_loss} (train). On a fourth, which it has
      not seen, the loss is ${loss} (valid).
    recap: Right shapes make a model run. It takes data to make it learn.
    claims:
      - {measure: train_loss, below: 0.1}
      - {measure: loss, above: 1}
