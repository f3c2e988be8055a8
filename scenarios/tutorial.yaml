title: The usual tutorial
about: >-
  The recipe of many blog posts, as it is: a one-way GRU of 128, Bahdanau attention, and one example a step for
  5,000 steps. See why its loss is so ragged, and test what its heat map means.
task: {kind: dates}
model:
  kind: rnn
  embedding: 128
  encoder_hidden: 128
  decoder_hidden: 128
  bidirectional: false
train: {steps: 5000, batch: 1, learning_rate: 0.001}
probes:
  - September 20, 2025
  - 18 Jun 2025
  - 11-09-1989

lesson:
  - title: The recipe
    step: 0
    view: train
    input: September 20, 2025
    say: >-
      A GRU of 128, Adam at a rate of 0.001, and one date a step. The model has ${size} parameters, about five
      times as many as the one in the first lesson.
    claims:
      - {name: size, measure: parameters, above: 250000, below: 300000}

  - title: A ragged curve
    step: 750
    ask:
      when: after
      question: The training loss leaps about, but the validation loss, ●, does not. Why?
      choices: [The rate is too high, Each point is a single date, It is overfitting]
      answer: 1
      because: Some dates are harder than others. Validation averages 256 of them.
    say: >-
      Trust the validation marks. That loss is down to ${valid}.
    claims:
      - {name: valid, measure: loss, below: 0.3}

  - title: The long tail
    step: 2000
    chart: {measure: exact, by: step}
    say: >-
      After 2,000 dates, ${exact} of unseen ones are right. The other 3,000 steps are for the last few.
      Press w to see what it still gets wrong.
    claims:
      - {measure: exact, above: 0.85}

  - title: The result
    step: end
    say: >-
      ${exact} are right. The rate never decays and each step follows one date, so the figure can still dip.
    claims:
      - {measure: exact, above: 0.9}

  - title: The heat map
    view: heads
    zoom: grid
    focus: {query: 3, key: 17}
    say: >-
      Tutorials end with this picture. ${alignment} of the weight is on the answer key. But a weight only shows
      where the model looks. Does the answer depend on it?
    claims:
      - {measure: alignment, above: 0.6}

  - title: Move its gaze
    view: train
    focus: {query: 3, key: 0}
    on_its_own: true
    interventions: [{do: force, query: 3, key: 0}]
    ask:
      question: We force the row for the year's last digit to look at the first character. What happens?
      choices: [It remembers the year anyway, Most dates go wrong]
      answer: 1
      because: It reads that digit at the moment it writes it.
    say: Only ${forced} are right now. So this row's weights do matter.
    claims:
      - {name: forced, measure: exact, below: 0.3}

  - title: Move it somewhere else
    focus: {query: 10, key: 0}
    interventions: [{do: force, query: 10, key: 0}]
    ask:
      question: Now we force the last row, which writes <eos>, in the same way. What happens?
      choices: [Little or nothing, Most dates go wrong]
      answer: 0
      because: Every answer is ten characters long.
    say: >-
      ${spared} are right. Every row must sum to 1, so it looks somewhere even when it needs nothing.
    claims:
      - {name: spared, measure: exact, above: 0.85}

  - title: Where it stops
    input: 20 September, 2025
    target: 2025-09-20
    focus: {query: 6, key: 5}
    say: >-
      This is none of the four formats that it was trained on. It may get it right or wrong: a high score says
      nothing about inputs of another kind. Press / and try some of your own.
