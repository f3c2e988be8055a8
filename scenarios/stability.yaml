title: Scores that run away
about: >-
  Raise the learning rate, and a model that learned well learns nothing. Find the cause in its scores, and try two things
  that hold them.
task: {kind: reverse, symbols: 8, length: [3, 6], valid_size: 128}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, heads: 2, d_ff: 64, norm: pre}
train: {steps: 2400, learning_rate: 0.05, schedule: cosine, pace: 800}
variants:
  small steps: {train: {learning_rate: 0.005}}
  large steps: {}
  qk_norm: {model: {qk_norm: true}}
  warm-up: {train: {warmup: 300}}

lesson:
  - title: A healthy head
    step: end
    view: heads
    zoom: grid
    panels: [attention]
    cells: scores
    variant: small steps
    variants: [small steps, large steps]
    input: bdaceg
    focus: {site: cross, head: 0, query: 1, key: top}
    say: >-
      This model reverses strings, and gets ${exact} right. The cells show one head's [[scores]], before [[softmax]]. The largest in any of its heads is
      ${top}. It trained at a [[learning rate]] of 0.005.
    claims:
      - {measure: exact, above: 0.95}
      - {name: top, measure: top_score, below: 100}

  - title: Ten times the rate
    view: compare
    panels: [curves]
    chart: {measure: exact, by: step}
    variant: large steps
    ask:
      step: 0
      question: A twin starts from the same numbers, and takes steps ten times as large. How will it do?
      choices: [It learns sooner, It learns almost nothing, It ends the same]
      answer: 1
      why_not:
        - A gradient holds only nearby, and these steps go too far.
        - Something happens early that it cannot undo.
      because: Something happens early that it cannot undo.
    say: It gets ${wild} right. No number overflowed, and there was no error. Let us look inside.
    claims:
      - {name: wild, measure: exact, below: 0.25}

  - title: Its scores
    view: heads
    zoom: grid
    panels: [attention]
    say: >-
      Here is the same head in the twin. Its model's largest score is ${top}. A score is a query times a key, so where large steps make both ten times as long,
      it grows a hundredfold.
    claims:
      - {name: top, measure: top_score, above: 300}

  - title: Its weights
    cells: weights
    hide: [weights]
    ask:
      when: after
      question: Its scores differ by tens or hundreds. What will a row of weights look like?
      choices: [Even, Two or three share it, One key takes it all]
      answer: 2
      why_not:
        - Even weights come from scores that are close.
        - A lead of only 5 is a factor of 148.
      because: A lead of only 5 is a factor of 148.
    say: Over all its heads, a row's top weight is ${peak} on average. The softmax is [[saturated]]. It is sure, with no reason to be.
    claims:
      - {name: peak, measure: top_weight, above: 0.9}

  - title: Why it stays stuck
    ask:
      when: after
      question: >-
        Raising a score moves its weight w at the rate w × (1 − w). At w = 0.5 that is 0.25. What is it at w = 0.99, to two decimal places?
      number: 0.01
      tolerance: 0.001
      because: 0.99 × 0.01 is about 0.01.
    say: At 0 or 1 it is nothing. So almost no [[gradient]] reaches the queries and keys, and a head that looks in the wrong place stays there.
    recap: Large scores saturate the softmax, and then almost no gradient can mend them.

  - title: How to spot it
    view: compare
    panels: [curves]
    chart: {measure: entropy, by: step}
    say: >-
      [[Entropy]] says how spread out a row is: 0 is all on one key. A healthy model also sharpens, but slowly, as it learns, to ${calm}. The twin's drops at once, to
      ${collapsed}, while its answers are still wrong.
    recap: The sign is an entropy that collapses early, while the answers stay wrong.
    claims:
      - {name: collapsed, measure: entropy, below: 0.25}
      - {name: calm, measure: entropy, variant: small steps, above: 0.5}

  - title: Hold the lengths
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: query
    variant: qk_norm
    variants: [large steps, qk_norm]
    point: {boxes: [attention]}
    ask:
      when: after
      question: >-
        This model has [[QK norm]]: each query and key of 16 numbers is rescaled to the length 4. Their dot product is then 4×4 at most, and is divided by √16.
        What is the largest score that it can start with?
      number: 4
      because: 4×4 / 4 = 4.
    say: However large W_Q and W_K grow, only a learned gain can raise that bound.
    claims:
      - {measure: top_score, below: 4.001}

  - title: The same large steps
    step: end
    view: compare
    panels: [curves]
    chart: {measure: exact, by: step}
    ask:
      step: 0
      question: It trains at the rate that wrecked the twin. What will happen?
      choices: [It learns, It fails in the same way, It fails since its rows stay even]
      answer: 0
      why_not:
        - Its queries and keys cannot grow long by accident.
        - Its gains can grow where a sharp row helps.
      because: Its softmax stays soft, so gradients keep coming.
    say: It gets ${saved} right, and its largest score is ${top}. Many large models now do this (Wortsman and others, 2023).
    recap: QK norm bounds the scores, whatever the matrices do.
    claims:
      - {name: saved, measure: exact, above: 0.8}
      - {name: top, measure: top_score, below: 100}

  - title: Or start gently
    variant: warm-up
    variants: [large steps, qk_norm, warm-up]
    say: >-
      The third model has no QK norm, but a [[warm-up]]: its rate climbs from 0 to the same 0.05 over 300 steps. By then its heads have found useful places to
      look. It gets ${exact} right.
    recap: A warm-up lets the heads find their jobs before the steps grow large.
    claims:
      - {measure: exact, above: 0.85}

  - title: Where it stops
    say: >-
      Neither makes every rate safe: other numbers than the scores can run away too. And a sharp head is no fault in itself. Look for heads that are all sharp,
      early, in a model that is not learning.
