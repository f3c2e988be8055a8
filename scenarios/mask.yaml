title: The causal mask
about: >-
  A decoder that may see the future learns to copy it. Its loss is superb, and what it writes on its own is
  nonsense.
task: {kind: reverse}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
train: {steps: 1200, learning_rate: 0.01, warmup: 50, schedule: cosine}
variants:
  masked: {}
  unmasked: {model: {causal_mask: false}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: The answer is in the input
    step: 0
    view: flow
    phase: tokens
    variant: masked
    input: hdkapcm
    focus: {site: decoder, query: 2, key: 3}
    say: >-
      The task is to reverse a string. In training, the decoder reads the right answer shifted by one, and
      predicts every next token at once. So where it reads c it must predict p, and p is the very next token that
      it reads.

  - title: The mask
    view: heads
    zoom: grid
    say: >-
      Before the softmax, each score for a later position is set to −∞: the hatched cells. A row can look only at
      itself and at what came before, so c cannot see p.
    claims:
      - {measure: weight, queries: 2, keys: {from: 3, to: 7}, below: 0.000001}

  - title: Take it away
    step: end
    view: compare
    chart: {measure: loss, by: step}
    variant: unmasked
    ask:
      question: A second model trains with no mask. What happens to its validation loss?
      choices: [It stays high, It falls to almost nothing]
      answer: 1
      because: Validation loss is measured with the right answer given, too.
    say: >-
      The loss is ${low}, and ${tokens} of tokens are right. But see "whole".
    claims:
      - {name: low, measure: loss, below: 0.05}
      - {name: tokens, measure: token_accuracy, above: 0.98}

  - title: Caught looking
    view: heads
    say: >-
      Look just above the diagonal. The row that reads c must predict p, and it puts ${ahead} of its weight on the
      p that comes next. The model peeks at the answer.
    claims:
      - {name: ahead, measure: weight, queries: 2, keys: 3, above: 0.5}

  - title: On its own
    view: train
    on_its_own: true
    chart: {measure: exact, by: step}
    focus: {site: cross}
    ask:
      question: Now it must write one token at a time, with no answer given. What is in the next position when it peeks?
      choices: [The right token, Its own guess, Nothing]
      answer: 2
      because: The tokens that it leaned on do not exist yet.
    say: >-
      ${own} of strings are right. Its answer is on the line below the grid.
    claims:
      - {name: own, measure: exact, below: 0.1}

  - title: With the mask
    variant: masked
    say: >-
      The masked model sees the same things in training as when it writes. It gets ${exact} right on its own.
    claims:
      - {measure: exact, above: 0.9}

  - title: Always let it write
    view: compare
    say: >-
      Loss and token accuracy cannot show this leak; only writing can. The encoder needs no such mask, since its
      whole input is there from the start.
