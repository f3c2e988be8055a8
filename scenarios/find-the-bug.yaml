title: Find the bug
about: >-
  Four models, each with one mistake that has been made in public code. None of them crashes. Diagnose each from
  its curves and grids, then see the answer.
task: {kind: reverse}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64}
train: {steps: 800, learning_rate: 0.01, warmup: 50, schedule: cosine}
variants:                   # these lines give the answers away
  sound: {}
  a: {model: {faults: [unmasked_padding]}}
  b: {model: {faults: [softmax_over_queries]}}
  c: {model: {faults: [scrambled_heads]}}
  sound-rnn: {model: {kind: rnn}}
  d: {model: {kind: rnn, faults: [no_tanh]}}
probes: [hdkapc, gbkd, cjfapelh]

lesson:
  - title: A healthy model
    step: end
    view: train
    variant: sound
    variants: [sound]
    input: hdkapc
    focus: {site: cross, head: {most: alignment}}
    say: >-
      Remember this picture. The task is to reverse a string. The loss falls, the grid is a mirror, each row sums
      to 1, and ${exact} of answers are right. Four patients follow.
    claims:
      - {measure: exact, above: 0.9}
      - {measure: alignment, above: 0.55}

  - title: Patient a
    variant: a
    variants: [sound, a]
    hide: [model]
    ask:
      when: after
      question: It gets ${batched} right in a batch, but ${alone} when given the same strings one at a time. What is wrong?
      choices: [Overfitting, No causal mask, Padding is not masked]
      answer: 2
      because: Padding is all that a batch adds to an example.
    say: >-
      It has learned to rely on the padding. "whole" is measured in batches; the answers below the grid are
      written alone.
    claims:
      - {name: batched, measure: exact, above: 0.9}
      - {name: alone, measure: exact, unpadded: true, below: 0.4}

  - title: a reads its padding
    view: heads
    zoom: heads
    pad_to: 11
    focus: {site: encoder}
    say: >-
      Padded as in a batch, an encoder grid's last four columns are <pad>. One head puts ${wasted} of its weight
      there, and a sound model none. The test: an example must give the same output alone as in a batch.
    claims:
      - {name: wasted, measure: weight, site: encoder, keys: {from: 7, to: 10}, above: 0.1}
      - {measure: weight, variant: sound, site: encoder, keys: {from: 7, to: 10}, below: 0.000001}

  - title: Patient b
    variant: b
    variants: [sound, b]
    input: hdkapc
    zoom: grid
    focus: {site: decoder, head: 0, query: 6, key: 6}
    hide: [model]
    ask:
      when: after
      question: Loss ${low}, yet ${own} right on its own. Add up a row, then a column. What is wrong?
      choices: [No causal mask, Softmax on the wrong axis, No scaling]
      answer: 1
      because: The columns sum to 1, not the rows.
    say: The last column has one cell, so that cell is always 1.
    claims:
      - {name: low, measure: loss, below: 0.1}
      - {name: own, measure: exact, below: 0.1}
      - {measure: weight, queries: 6, keys: 6, above: 0.9999}

  - title: b leaks the future
    view: compare
    chart: {measure: loss, by: step}
    say: >-
      A column's total includes later rows, so each weight depends on later tokens in spite of the mask. Given
      the answer, it gets ${tokens} of tokens right. The test: every row must sum to 1.
    claims:
      - {name: tokens, measure: token_accuracy, above: 0.97}

  - title: Patient c
    view: heads
    zoom: heads
    variant: c
    variants: [sound, c]
    focus: {site: cross}
    hide: [model]
    ask:
      when: after
      question: The loss is stuck at ${stuck}. Rows sum to 1 and positions are on, but no head is a mirror. Why?
      choices: [No causal mask, Too few heads, Heads split wrongly]
      answer: 2
      because: One head is enough here, and with no mask the loss would fall.
    say: Its best head has ${lost} of its weight on the answer key.
    claims:
      - {name: stuck, measure: loss, above: 1.2}
      - {measure: exact, below: 0.1}
      - {name: lost, measure: alignment, below: 0.35}

  - title: c mixes up positions
    view: compare
    say: >-
      Its heads are split by a reshape with no transpose. The shapes fit, but a row now holds pieces of other
      tokens. The test: in the first layer, changing a token must change only its own query.

  - title: Patient d
    view: heads
    zoom: grid
    variant: d
    variants: [sound-rnn, d]
    focus: {query: 0, key: 5}
    hide: [model, formula]
    ask:
      when: after
      question: An RNN with the additive score learns, but slowly. Compare its rows. What is wrong?
      choices: [The score has no tanh, The rate is too low, Padding is not masked]
      answer: 0
      because: Without the tanh, the query cancels in the softmax.
    say: Every row is the same, and only ${blind} of the weight is on the answer key.
    claims:
      - {name: blind, measure: alignment, below: 0.2}

  - title: d has one context
    view: compare
    chart: {measure: exact, by: length}
    say: >-
      Equal rows make one fixed context, so the bottleneck is back. At 9 and 10 letters it gets ${long} right,
      and a sound RNN ${healthy}. The test: rows must differ.
    claims:
      - {name: long, measure: exact, length: [9, 10], below: 0.6}
      - {name: healthy, measure: exact, variant: sound-rnn, length: [9, 10], above: 0.85}

  - title: A falling loss proves little
    variant: sound
    variants: [sound, a, b, c, d]
    chart: {measure: loss, by: step}
    say: >-
      The loss fell well for three of the four. Let a model write on its own, try one example alone, and look at its grids.
      In other models and tasks, the same mistakes can show other symptoms.
    claims:
      - {measure: loss, variant: a, below: 0.1}
      - {measure: loss, variant: d, below: 0.7}
