title: Grokking
about: >-
  A small Transformer learns two fifths of an addition table by heart, and fails on the rest. Keep on training it,
  and see what happens long after there seems to be nothing left to learn.
seed: 1
task: {kind: modular, modulus: 41, valid: 0.6}
model:
  kind: transformer
  encoder_layers: 0
  decoder_layers: 1
  d_model: 48
  norm: pre
  positions: learned
  bias: false
  scale_embeddings: false
train:
  steps: 6000
  batch: 128
  optimizer: adamw
  learning_rate: 0.005
  betas: [0.9, 0.98]
  weight_decay: 0.5
  warmup: 10
  schedule: cosine
  eval_every: 25
  pace: 500
variants:
  usual: {}
  no-decay: {train: {weight_decay: 0}}
probes: [38 + 7, 12 + 5, 20 + 33, 9 + 26, 40 + 17]

lesson:
  - title: Sums that wrap round
    step: 0
    view: train
    panels: [answers]
    variant: usual
    variants: [usual]
    say: >-
      Add two numbers from 0 to 40, and start again at 0 on reaching 41, as a clock does at 12. So 38 + 7 is 4. Each number is just a
      [[token]]: nothing tells the model that 8 comes after 7. It is untrained, and the right answers are in brackets.

  - title: Two fifths of the table
    step: 250
    panels: [curves]
    chart: {measure: exact, by: step}
    keep_hidden: [later_steps]
    say: >-
      There are 41 × 41 sums. The model trains on two fifths of them, over and over, and the rest stay [[unseen]]. After only 250 steps, it
      gets ${train_exact} of its training sums right (■). Of the unseen ones (●), it gets ${exact}.
    claims:
      - {measure: train_exact, above: 0.9}
      - {measure: exact, below: 0.4}

  - title: Learned by heart
    panels: [answers]
    say: >-
      These five sums are unseen. The model has stored its training sums one by one, and has not found the rule behind them. That is
      [[overfitting]]. The usual advice is to stop training here.
    recap: A model can get its training examples right by heart, and fail on new ones. That is overfitting.
    claims:
      - {measure: exact, below: 0.4}

  - title: Keep going
    step: end
    panels: [curves]
    ask:
      step: 250
      question: We ignore the advice, and train on to step 6,000 with the very same sums. How many of the unseen ones will it get right?
      choices: [No more than now, About two fifths, Nearly all]
      answer: 2
      why_not:
        - That is a fair guess, since it gets no new examples. But watch the chart.
        - Knowing that a + b is b + a would give that. It goes further.
      because: Long after it has stored the sums, it finds the rule.
    say: It ends at ${exact}. Power and others (2022) named this [[grokking]].
    claims:
      - {measure: exact, above: 0.95}

  - title: The gap
    log_steps: true
    say: >-
      Now the steps are on a log axis, where 100 to 1,000 is as wide as 10 to 100. The training sums come right first. The unseen ones take
      several times as long, and meanwhile the training curve is flat.
    recap: In grokking, new examples come right long after the training examples did.
    claims:
      - {measure: train_exact, above: 0.98}
      - {measure: exact, above: 0.95}

  - title: The same five sums
    panels: [answers]
    say: >-
      It never trained on these, so it cannot have stored them. It works them out. But why did it change, when its training answers were
      right already? One more force was at work in every step.
    claims:
      - {measure: exact, above: 0.95}

  - title: A steady pull
    view: compare
    panels: [curves]
    chart: {measure: exact, by: step}
    variant: no-decay
    variants: [usual, no-decay]
    ask:
      step: 0
      question: >-
        Each step also shrinks every [[parameter]] a little. That is [[weight decay]]. We start again, beside a twin without it. What will
        the twin get right by step 6,000?
      choices: [Only the training sums, "All sums, and sooner", Not even the training sums]
      answer: 0
      why_not:
        - Once its answers are right, little pushes it to change.
        - Nothing holds back its storing of them.
      because: Without the pull, it keeps the first way that worked.
    say: It gets ${train_exact} of the training sums, and ${exact} of the unseen ones that this chart shows.
    claims:
      - {measure: train_exact, above: 0.95}
      - {measure: exact, below: 0.45}
      - {measure: exact, variant: usual, minus: no-decay, above: 0.5}

  - title: Why shrinking helps
    chart: {measure: loss, by: step}
    say: >-
      This is the [[loss]] on unseen sums. With no decay it stays high. The usual account is that storing each sum takes large
      parameters, and one rule for all takes smaller ones. So decay slowly trades the store for the rule.
    recap: Here weight decay is the cause. With none, the model stays with what it learned by heart.
    claims:
      - {measure: loss, above: 3}
      - {measure: loss, variant: usual, below: 0.2}

  - title: Where is the rule?
    view: heads
    zoom: grid
    panels: [attention]
    variant: usual
    variants: [usual]
    input: 38 + 7
    focus: {head: {least: entropy}, query: 4, key: 1}
    point: {rows: 4}
    say: >-
      The lit row writes the answer. This head fetches the numbers, but no grid shows the adding. Nanda and others (2023) took such a model
      apart: it made each number into angles on a few dials, and added the angles.
    claims:
      - {measure: weight, queries: 4, keys: [1, 3], above: 0.5}

  - title: Where it stops
    view: train
    panels: [curves]
    chart: {measure: exact, by: step}
    say: >-
      We chose few examples, an exact rule and strong decay. With more examples the gap narrows, and most models that overfit do not recover
      by waiting. We also did not test whether the twin would grok in far more steps.
    recap: Grokking needs special conditions. Do not count on it to cure overfitting.
