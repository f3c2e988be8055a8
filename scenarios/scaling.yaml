title: Why divide by √d_k
about: >-
  Two Transformers with one wide head learn to reverse a string. They start from the same weights, and only one
  divides its scores by √d_k. The other's softmax saturates, and it fails to learn.
task: {kind: reverse}
model:
  kind: transformer
  encoder_layers: 1
  decoder_layers: 1
  d_model: 128
  heads: 1                  # so d_k is 128
train: {steps: 600, learning_rate: 0.003, warmup: 50, schedule: cosine}
variants:
  scaled: {}
  unscaled: {model: {scale: false}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: A sum of 128 products
    step: 0
    view: scores
    variant: unscaled
    input: hdkapcm
    focus: {site: encoder, query: 2, key: 4}
    say: >-
      Nothing is trained yet. Each score is q·k, a sum of 128 random products. The more terms in the sum, the
      further apart the scores lie.

  - title: How far apart?
    ask:
      question: If each of the 128 products has variance 1, their sum has variance 128. What is its standard deviation?
      number: 11.3
      tolerance: 0.4
      because: √128 = 11.3. That is √d_k.
    say: Dividing by it undoes the growth, whatever the width of the keys.

  - title: Sure of itself, for no reason
    view: heads
    zoom: grid
    say: >-
      Unscaled, one key takes most of a row. The top weight averages ${sharp} in this untrained model.
      Its choices are sharp and random.
    claims:
      - {name: sharp, measure: top_weight, above: 0.7}

  - title: The same model, scaled
    variant: scaled
    say: >-
      With the same parameters and the scores divided by √128, the top weight averages ${soft}. Many keys get a
      share, so training can find out which of them help.
    claims:
      - {name: soft, measure: top_weight, below: 0.4}

  - title: Train both
    step: end
    view: compare
    chart: {measure: exact, by: step}
    focus: {site: cross, query: 0, key: 6}
    ask:
      question: The unscaled model could learn to make its queries smaller. Will it catch up?
      choices: ["Yes, soon", "No, it stays far behind"]
      answer: 1
      because: A saturated softmax passes almost no gradient back.
    say: The scaled model reverses ${good} of strings, and the unscaled one ${bad}.
    claims:
      - {name: good, measure: exact, variant: scaled, above: 0.85}
      - {name: bad, measure: exact, variant: unscaled, below: 0.1}

  - title: Stuck
    view: heads
    variant: unscaled
    say: >-
      Its top weight is now ${stuck}, but only ${found} is on the answer key. A weight w moves with its score at
      the rate w × (1 − w), which is nothing at 0 and at 1. Press g for the gradients.
    claims:
      - {name: stuck, measure: top_weight, above: 0.9}
      - {name: found, measure: alignment, below: 0.35}

  - title: Sharp, and right
    variant: scaled
    say: >-
      The scaled model starts soft and sharpens where it helps: ${right} of this head's weight is on the
      answer key.
    claims:
      - {name: right, measure: alignment, above: 0.6}

  - title: Where it stops
    view: compare
    variant: unscaled
    chart: {measure: top_weight, by: step}
    say: >-
      Unscaled, the top weight starts high and stays there. That is how dot falls behind additive attention at
      large d_k, though one head of 128 is a harsh case. To try a lower rate, press Home, then f, and make it
      0.0003.
