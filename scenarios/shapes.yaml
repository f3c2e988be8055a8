title: Shapes, tensor by tensor
about: >-
  An LSTM decoder in an attention wrapper, with every width a different number, so that each axis can be told
  by its size. Follow one padded batch of three from tokens to output.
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
    phase: tokens
    example: 0              # the batch never changes, so this stays "thank you"
    focus: {query: 0, key: 0}
    say: >-
      With <eos>, the inputs have 10, 20 and 15 tokens. Padding fills them out to one block, [3, 20]. The screen
      follows the first, "thank you", so its shapes leave out the 3. Their 6 counts the output tokens: "merci" and
      <eos>.

  - title: Embeddings
    phase: embed
    say: Each token becomes a row of 8 numbers, which makes [3, 20, 8]. On screen is our example's 20×8.

  - title: The memory
    phase: encode
    say: >-
      The encoder has 15 numbers for each direction, so it leaves [3, 20, 30]. This is the memory. Its rows are
      the values that attention will mix.

  - title: Query and keys
    phase: query
    say: >-
      For one output token the decoder's state is [3, 7]; the screen stacks all 6. A memory row is 30 wide. One
      matrix for each brings them to the same width, 11: the score's units.

  - title: Scores
    hide: [shapes]
    phase: scores
    ask:
      question: The query [3, 11] meets the keys [3, 20, 11]. What shape are the scores for one output token?
      choices: ["[3, 11]", "[3, 20]", "[3, 20, 11]"]
      answer: 1
      because: One number for each input token.
    say: Query and key are added and put through tanh. Then v sums the 11 units away.

  - title: Padding
    phase: softmax
    input: thank you        # typed, so that the claims hold whichever example is held out
    target: merci
    pad_to: 20
    focus: {query: 0, key: 10}
    ask:
      question: Ten of this input's 20 positions are padding. How much weight do they get in all?
      number: 0
      because: The mask sets their scores to −∞, and exp(−∞) is 0.
    say: The ten real tokens share all of it. These weights, [3, 20], are the alignment.
    claims:
      - {measure: weight, keys: {from: 10, to: 19}, below: 0.000000001}
      - {measure: weight, keys: {from: 0, to: 9}, above: 0.9999}

  - title: The context
    hide: [shapes]
    phase: context
    example: 0
    focus: {query: 0, key: 0}
    ask:
      question: Now the weighted sum. How wide is the context?
      choices: ["7", "11", "20", "30"]
      answer: 3
      because: It is a blend of memory rows.
    say: The context is [3, 30]. The 20 positions are summed away, so any input length gives the same shape.

  - title: The attention vector
    phase: mix
    say: >-
      Context and state, 30 + 7 wide, go through the attention layer and come out as [3, 13]. This 13 and the
      score's 11 are different settings, though both get called the attention size.

  - title: Round again
    phase: cell
    focus: {query: 1, key: 0}
    ask:
      question: For the next token, the cell reads an embedding and that attention vector. How wide is its input?
      number: 21
      because: The embedding has 8 and the attention vector 13.
    say: >-
      That is input feeding: a[t−1] in the formula. For the first token the 13 are zeros.

  - title: It runs
    step: end
    view: train
    say: >-
      With ${parameters} parameters it learns its three phrases by heart, to a loss of ${train_loss}. On a
      fourth, held out, the loss is ${loss}. Right shapes make a model run; it takes data to make it learn.
    claims:
      - {measure: train_loss, below: 0.1}
      - {measure: loss, above: 1}
