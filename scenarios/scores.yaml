title: Four ways to score
about: >-
  Dot, general, additive and normalised scores in the same RNN: how each is worked out, what it costs, and how much the
  choice matters.
task: {kind: dates}
model: {kind: rnn, query: current}   # Luong's wiring throughout, so that only the score differs
train: {steps: 400, learning_rate: 0.005, schedule: cosine, eval_every: 20}
variants:
  dot: {model: {score: dot}}
  general: {model: {score: general}}
  additive: {model: {score: additive}}
  normalised: {model: {score: additive, normalize: true}}
  linear: {model: {score: additive, faults: [no_tanh]}}
  none: {model: {score: none}}
probes:
  - September 20, 2025
  - 18 Jun 2025
  - 11-09-1989

lesson:
  - title: The dot score
    step: end
    view: scores
    panels: [table]
    variant: dot
    variants: [dot, general, additive, normalised, none]
    input: September 20, 2025
    focus: {query: 3, key: top}
    say: >-
      A [[score]] says how well a key k suits the query q; its formula is in the top line. The simplest is q·k. Here q is the
      decoder's state s, and k is an encoder state h, so the two must be equally wide.

  - title: The general score
    variant: general
    ask:
      when: after
      question: >-
        Now a matrix W makes the key: k = W h. Both h and k are 64 wide. How many [[parameters]], or trained numbers, does W add?
      number: 4096
      because: 64 × 64 = 4096.
    say: The score is still q·k. But W can change the width, so s and h need no longer match.
    recap: The dot score has no parameters. The general score puts a matrix before the dot product.
    claims:
      - {measure: parameters, minus: dot, above: 4095, below: 4097}

  - title: The additive score
    variant: additive
    say: >-
      Read a line from the left. The [[additive score]] adds q = W s and k = U h, squashes each number with tanh to between −1 and 1,
      and takes a dot product with a trained v. Luong calls this "concat".
    claims:
      - {measure: parameters, minus: dot, above: 8255, below: 8257}

  - title: Is the tanh needed?
    view: heads
    zoom: grid
    panels: [attention, measures]
    variant: linear
    hide: [weights]
    ask:
      when: after
      question: This model trained without the tanh, so its score is v·q + v·k. What does its grid look like?
      choices: [Much as usual, All columns alike, All rows alike]
      answer: 2
      why_not:
        - v·q is the same for every key, so the query cannot favour one.
        - v·k still differs from key to key.
      because: v·q adds one number to a whole row, and softmax ignores that.
    say: Only ${blind} of the weight is on the [[right place]].
    recap: The additive score is a small network. Without its tanh, the query cancels in the softmax.
    claims:
      - {name: blind, measure: alignment, below: 0.45}

  - title: With the tanh
    variant: additive
    say: >-
      The tanh bends the sum, so the same query can raise one key's score more than another's. Now each row looks somewhere of its
      own, and ${sighted} of the weight is on the right place.
    claims:
      - {name: sighted, measure: alignment, above: 0.75}

  - title: The normalised score
    view: scores
    panels: [table]
    variant: normalised
    say: >-
      This is the additive score with v scaled to length 1, times a trained number g. A trained vector b is added inside the tanh.
      That is ${more} more parameters. It normalises v, not the scores.
    claims:
      - {name: more, measure: parameters, minus: additive, above: 64, below: 66}

  - title: The race
    step: 180
    view: compare
    panels: [table]         # a chart by step would already show the end
    variant: additive
    variants: [dot, additive, none]
    ask:
      step: 0
      question: Back at step 0, "none" has no attention. By step 180, which lead in dates right ("whole") will be widest?
      choices: [Attention over none, Additive over dot, Dot over additive]
      answer: 0
      why_not:
        - The dot score has fewer parameters, but the states adapt to it.
        - Which score leads early is partly luck, and the lead is small.
      because: Either score can learn where to look.
    say: Dot has ${dot.exact} right, additive ${additive.exact}, and none ${none.exact}.
    claims:
      - {measure: exact, minus: none, above: 0.5}
      - {measure: exact, minus: dot, above: -0.2, below: 0.2}

  - title: Any score beats none
    step: end
    panels: [curves]
    chart: {measure: exact, by: step}
    variants: [dot, general, additive, normalised, none]
    say: >-
      By the end dot has ${dot.exact} right, general ${general.exact}, additive ${additive.exact} and normalised ${normalised.exact}.
      With no attention, the same training gives ${none.exact}.
    recap: On dates, having attention matters far more than which score it uses.
    claims:
      - {measure: exact, variant: dot, above: 0.97}
      - {measure: exact, variant: general, above: 0.95}
      - {measure: exact, variant: additive, above: 0.97}
      - {measure: exact, variant: normalised, above: 0.95}
      - {measure: exact, variant: dot, minus: none, above: 0.3}

  - title: What a score costs
    panels: [table]
    say: >-
      See the columns "parameters" and "ms/step" (milliseconds a step). Additive needs 64 tanhs for every pair of query and key.
      Dot scores every pair in one matrix product, which is why the Transformer uses it.
    recap: The dot score is the cheapest, since one matrix product scores every pair.

  - title: Where it stops
    variant: dot
    say: >-
      The "whole" column cannot rank the four scores, since dates are too easy. A harder task might. And these keys are
      only 64 wide: wider ones make larger dot scores, which need [[scaling]].
