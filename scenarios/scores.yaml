title: Four ways to score
about: >-
  Dot, general, additive and normalised scores in the same RNN: the formula of each, what it costs, and how
  little the choice matters next to having attention at all.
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
  - title: Dot
    step: end
    view: scores
    variant: dot
    variants: [dot, general, additive, normalised, none]
    input: September 20, 2025
    focus: {query: 3, key: 17}
    say: >-
      A score says how well a key k suits the query q. The simplest is q·k, where q is the decoder's state s and k
      is an encoder state h. It has no parameters, and the two must be equally wide.

  - title: General
    variant: general
    ask:
      question: The general score is s·(W h). Both states are 64 wide. How many parameters does W add?
      number: 4096
      because: 64 × 64.
    say: >-
      The screen still says q·k, but now k = W h. So the two states may differ in width.
    claims:
      - {measure: parameters, minus: dot, above: 4095, below: 4097}

  - title: Additive
    variant: additive
    say: >-
      Bahdanau's score is a small network: v·tanh(q + k), with q = W s and k = U h. It adds ${extra} parameters.
      Luong's "concat" score is the same thing, with W and U written side by side.
    claims:
      - {name: extra, measure: parameters, minus: dot, above: 8255, below: 8257}

  - title: Is the tanh needed?
    view: heads
    zoom: grid
    variant: linear
    ask:
      question: Leave out the tanh, so that the score is v·W s + v·U h. What happens to the grid?
      choices: [Little changes, Every row is the same, Every column is the same]
      answer: 1
      because: The query adds one number to a whole row, and softmax ignores that.
    say: Only ${blind} of the weight is on the answer key, against ${sighted} with the tanh.
    claims:
      - {name: blind, measure: alignment, below: 0.45}
      - {name: sighted, measure: alignment, variant: additive, above: 0.75}

  - title: Normalised
    view: scores
    variant: normalised
    say: >-
      This is the additive score with v replaced by g·v/‖v‖, and a bias b inside the tanh. It normalises v, not
      the scores. The gain g and the bias add ${more} parameters.
    claims:
      - {name: more, measure: parameters, minus: additive, above: 64, below: 66}

  - title: The race
    step: 180
    view: compare
    chart: {measure: exact, by: step}
    variant: additive
    ask:
      question: Count the dates that are right at step 180 of 400. Which gap is wider?
      choices: [Between dot and additive, Between additive and no attention]
      answer: 1
      because: Any score can learn where to look. Which leads early is partly luck.
    say: Dot has ${dot.exact} of dates right, additive ${additive.exact}, and no attention ${none.exact}.
    claims:
      - {measure: exact, minus: none, above: 0.5}
      - {measure: exact, minus: dot, above: -0.2, below: 0.2}

  - title: They all get there
    step: end
    say: >-
      By the end dot has ${dot.exact} right, general ${general.exact} and additive ${additive.exact}.
      On this task the choice of score hardly matters.
    claims:
      - {measure: exact, variant: dot, above: 0.97}
      - {measure: exact, variant: general, above: 0.95}
      - {measure: exact, variant: additive, above: 0.97}

  - title: Any score beats none
    say: >-
      The normalised score gets ${normalised.exact} too. The model with no attention has only ${none.exact}
      after the same number of steps.
    claims:
      - {measure: exact, variant: normalised, above: 0.95}
      - {measure: exact, variant: dot, minus: none, above: 0.3}

  - title: What a score costs
    say: >-
      See "ms/step" in the table. Additive needs 64 tanhs for every pair of query and key. Dot is one matrix
      product, which is why the Transformer uses it. Wide keys need care: see the scaling lesson.
