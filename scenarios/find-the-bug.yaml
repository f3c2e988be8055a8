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
    view: heads
    zoom: grid
    panels: [attention]
    variant: sound
    variants: [sound]
    input: hdkapc
    focus: {site: cross, head: {most: alignment}}
    say: >-
      This Transformer reverses strings, and gets ${exact} right. Remember its [[cross attention]]: the grid is a mirror, and each row
      sums to 1. Four patients follow, each with one silent bug.
    claims:
      - {measure: exact, above: 0.9}
      - {measure: alignment, above: 0.55}

  - title: Patient a
    view: train
    panels: [measures, answers]
    variant: a
    variants: [a]
    hide: [model]
    ask:
      when: after
      question: In a [[batch]] (top) it gets ${batched} of whole answers right. One string at a time (below) it gets ${alone}. Why?
      choices: [It memorised, No causal mask, Padding is not masked]
      answer: 2
      why_not:
        - The strings in the batch are unseen too.
        - That would fail in a batch as well.
      because: '[[Padding]] is all that a batch adds to an example.'
    say: It has learned to rely on it.
    claims:
      - {name: batched, measure: exact, above: 0.9}
      - {name: alone, measure: exact, unpadded: true, below: 0.4}

  - title: a reads its padding
    view: heads
    zoom: heads
    panels: [heads]
    pad_to: 11
    focus: {site: encoder}
    point: {heads: [{site: encoder}]}
    say: >-
      Here the string is padded, as in a batch. The last four columns (∅) of each encoder grid are padding. One head puts ${wasted} of its
      weight there, where a sound model puts none.
    recap: To catch unmasked padding, check that an example gives the same output alone as in a batch.
    claims:
      - {name: wasted, measure: weight, site: encoder, keys: {from: 7, to: 10}, above: 0.1}
      - {measure: weight, variant: sound, site: encoder, keys: {from: 7, to: 10}, below: 0.000001}

  - title: Patient b
    variant: b
    variants: [b]
    input: hdkapc
    zoom: grid
    panels: [attention]
    focus: {site: decoder, head: 0, query: 6, key: 6}
    hide: [model]
    ask:
      when: after
      question: Its loss is ${low}, yet on its own it gets ${own} right. Add up a row of this grid, then a column. What is wrong?
      choices: [No causal mask, Softmax on the wrong axis, No scaling]
      answer: 1
      why_not:
        - The upper right of the grid is hatched, so the mask is there.
        - Unscaled rows would still sum to 1.
      because: The columns sum to 1, not the rows.
    say: The last column has one cell, so that cell is always 1.
    claims:
      - {name: low, measure: loss, below: 0.1}
      - {name: own, measure: exact, below: 0.1}
      - {measure: weight, queries: 6, keys: 6, above: 0.9999}

  - title: b leaks the future
    view: train
    panels: [measures]
    say: >-
      A column's total includes later rows, so later tokens leak past the mask. Fed the right answer ([[teacher forcing]]), b gets
      ${tokens} of tokens right. On its own it has no later tokens to read.
    recap: To catch a softmax on the wrong axis, check that every row sums to 1.
    claims:
      - {name: tokens, measure: token_accuracy, above: 0.97}

  - title: Patient c
    view: heads
    zoom: heads
    panels: [heads]
    variant: c
    variants: [c]
    focus: {site: cross}
    point: {heads: [{site: cross}]}
    hide: [model]
    ask:
      when: after
      question: Its loss is stuck at ${stuck}. Rows sum to 1 and it is told the positions, but no cross head is a mirror. Why?
      choices: [Too few heads, No causal mask, Heads split wrongly]
      answer: 2
      why_not:
        - The healthy model has just as many.
        - With no mask it could cheat, and the loss would fall.
      because: A bad split mixes up the tokens, so no head can find one.
    say: Its best head has ${lost} of its weight on the [[right place]].
    claims:
      - {name: stuck, measure: loss, above: 1.2}
      - {measure: exact, below: 0.1}
      - {name: lost, measure: alignment, below: 0.35}

  - title: c mixes up positions
    view: compare
    panels: [curves]
    variants: [sound, c]
    chart: {measure: loss, by: step}
    say: >-
      Each head should get a slice of every token's numbers. c cuts them with a reshape and no transpose, so the shapes fit, but a
      row holds pieces of other tokens. Its loss (◆) never gets far.
    recap: To catch a bad split into heads, change one token. In the first layer, only its own query may change.

  - title: Patient d
    view: heads
    zoom: grid
    panels: [attention]
    variant: d
    variants: [d]
    focus: {query: 0, key: top}
    hide: [model, formula]
    ask:
      when: after
      question: This one is an RNN with the [[additive score]]. It learns, but slowly. Compare its rows. What is wrong?
      choices: [The score has no tanh, Too few steps, Padding is not masked]
      answer: 0
      why_not:
        - Even an untrained model's rows differ a little.
        - There is no padding here, and it would not make rows equal.
      because: Without the tanh, the query cancels in the softmax.
    say: So every row is the same, and only ${blind} of the weight is on the right place.
    claims:
      - {name: blind, measure: alignment, below: 0.2}

  - title: d has one context
    view: compare
    panels: [curves]
    variants: [sound-rnn, d]
    chart: {measure: exact, by: length}
    say: >-
      Equal rows give every letter the same context, so the [[bottleneck]] is back. At 9 and 10 letters d (○) gets ${long} right,
      and a sound RNN (▼) ${healthy}.
    recap: To catch a score that ignores its query, check that the rows differ.
    claims:
      - {name: long, measure: exact, length: [9, 10], below: 0.6}
      - {name: healthy, measure: exact, variant: sound-rnn, length: [9, 10], above: 0.85}

  - title: A falling loss proves little
    variant: sound
    variants: [sound, a, b, c, d]
    chart: {measure: loss, by: step}
    say: >-
      The loss fell well for three of the four patients. So let a model write on its own, try one example alone, and look at its grids.
      In other models and tasks, the same bugs can show other symptoms.
    claims:
      - {measure: loss, variant: a, below: 0.1}
      - {measure: loss, variant: b, below: 0.1}
      - {measure: loss, variant: d, below: 0.7}
