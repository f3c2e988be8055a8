title: The causal mask
about: >-
  A decoder is trained with the right answer in front of it, and a mask keeps it from looking ahead. Take the
  mask away, and find out how far a low loss can be trusted.
task: {kind: reverse}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
train: {steps: 1200, learning_rate: 0.01, warmup: 50, schedule: cosine}
variants:
  masked: {}
  unmasked: {model: {causal_mask: false}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: The decoder is handed the answer
    step: 0
    view: flow
    picture: numbers
    panels: [phase]
    phase: tokens
    variant: masked
    input: hdkapcm
    focus: {site: decoder, query: 2, key: 3}
    say: >-
      The task is to turn hdkapcm into mcpakdh. In training the decoder is handed that answer, and at each place must predict the next letter: from the lit c, the lit p
      under it. That is [[teacher forcing]]. (The blue numbers only label the letters.)
    recap: In training, the decoder reads the right answer, and predicts every next token at once.

  - title: One box looks along the answer
    picture: map
    panels: [map]
    phase: mask
    point: {heads: [{site: decoder}]}
    say: >-
      Where the decoder reads c, it must predict p. But that p is in its input too, one place on. In the marked box, on the right, the
      answer's tokens look at each other. So we hide later tokens there: that is the [[causal mask]].

  - title: The mask
    view: heads
    zoom: grid
    panels: [attention]
    point: {rows: 2}
    say: >-
      These are that box's weights. Before softmax, the score of each later token is set to −∞, and e to the −∞ is 0: the hatched cells.
      The lit row, c, can see <sos>, m and itself, but not p.
    recap: The mask sets the score of every later token to −∞, so its weight is 0.
    claims:
      - {measure: weight, queries: 2, keys: {from: 3, to: 7}, below: 0.000001}

  - title: Take it away
    step: end
    view: compare
    panels: [curves]
    chart: {measure: loss, by: step}
    variant: unmasked
    ask:
      step: 0
      question: We train this model beside a twin with no mask. What happens to the twin's [[loss]], on strings that it never trains on?
      choices: [It stays high, It falls to almost nothing, "It falls, then climbs"]
      answer: 1
      why_not:
        - Seeing more makes the next token easier to predict.
        - What it learns works as well on new strings.
      because: That loss, too, is measured with the right answer handed in.
    say: By this chart, "unmasked" is a fine model.
    claims:
      - {measure: loss, below: 0.05}
      - {measure: token_accuracy, above: 0.98}

  - title: Caught looking
    view: heads
    zoom: grid
    panels: [attention]
    point: {cells: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7]]}
    say: >-
      Here is the same box with no mask. The lit cells are one place ahead. The row that reads c must predict p, and it puts ${ahead} of its
      weight on that very p. It has learned to peek: the answer leaks.
    claims:
      - {name: ahead, measure: weight, queries: 2, keys: 3, above: 0.5}

  - title: With no answer to read
    point: {cells: [[2, 3]]}
    ask:
      when: after
      question: >-
        In real use nobody hands it the answer, and it writes a letter at a time. It has just written c, and peeks one place ahead, as in this grid from training. What is there now?
      choices: [The right letter, Its own guess, Nothing yet]
      answer: 2
      why_not:
        - Nobody hands it the answer now.
        - It has guessed only the letters up to c.
      because: The next letter has not been written yet.
    say: The one thing that it learned to do is then of no use.

  - title: On its own
    on_its_own: true
    view: train
    panels: [answers]
    say: >-
      Here it writes alone, with the right answers in brackets. It gets ${own} of unseen strings right. With nothing to peek at, such a model often ends at
      once, and writes nothing.
    recap: With no mask, a decoder learns to peek. Its loss is low, and it cannot write.
    claims:
      - {name: own, measure: exact, below: 0.1}

  - title: With the mask
    variant: masked
    say: >-
      The masked model never saw a later token, so writing on its own is just like its training. It gets ${exact} of unseen strings right.
    claims:
      - {measure: exact, above: 0.9}

  - title: The other side
    view: heads
    zoom: grid
    panels: [attention]
    on_its_own: false
    focus: {site: encoder, query: 2, key: top}
    ask:
      when: after
      question: This is the encoder of the good model. Nothing is hatched, so each letter can look at later ones. Is that a leak too?
      choices: ["No", "Yes, a small one", "Yes, as bad"]
      answer: 0
      why_not:
        - The encoder never reads the answer.
        - This model has just written well on its own.
      because: The whole input is still there when the model writes.
    say: A mask need hide only what will be missing later.

  - title: Where it stops
    view: compare
    panels: [table]
    variant: unmasked
    say: >-
      "loss" and "tokens" are measured with the answer handed in, and miss the leak. "whole" is written alone: ${masked.exact} against
      ${unmasked.exact}. A grid can show a leak if you open the right one. Letting the model write is the surer test.
    recap: Do not trust a low loss alone. Let the model write.
    claims:
      - {measure: exact, variant: masked, minus: unmasked, above: 0.8}
