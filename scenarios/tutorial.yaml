title: The usual tutorial
about: >-
  The recipe of many blog posts, as it is: a one-way RNN with Bahdanau's attention, trained for 5,000 steps. See why its
  loss is so ragged, and test what its heat map means.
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
    view: flow
    picture: map
    panels: [map]
    phase: encode
    input: September 20, 2025
    focus: {query: 3, key: top}
    point: {boxes: [input, encoder]}
    say: >-
      Many tutorials build this: Bahdanau's wiring, with states of 128 numbers and an encoder that reads only left to right. It has
      ${size} [[parameters]], five times as many as in the dates lesson.
    claims:
      - {name: size, measure: parameters, above: 250000, below: 300000}

  - title: A ragged curve
    step: 750
    view: train
    panels: [curves]
    ask:
      when: after
      question: The loss on the training dates (train) leaps about, but the loss on unseen ones (valid, ●) is steadier. Why?
      choices: [Nudges too large, It is memorising, One date a step]
      answer: 2
      why_not:
        - That would shake both curves alike.
        - Then the loss on unseen dates would rise.
      because: The [[batch]] is one date, and some are harder. Each ● averages 256.
    say: Trust the ● marks. That loss is down to ${valid}.
    recap: With one example a step, the training loss is ragged. Judge by unseen examples.
    claims:
      - {name: valid, measure: loss, below: 0.3}

  - title: Most of it comes early
    step: 2000
    chart: {measure: exact, by: step}
    say: >-
      The chart now shows the share of unseen dates that are wholly right. After 2,000 steps it is ${exact}. The recipe runs for
      3,000 more, which can only win the last few.
    claims:
      - {measure: exact, above: 0.85}

  - title: The result
    step: end
    say: >-
      It ends with ${exact} right. The [[learning rate]], the size of each nudge, never falls in this recipe. So one odd date can
      still make the curve dip, however late.
    claims:
      - {measure: loss, below: 0.5}   # a seed may end in such a dip

  - title: The heat map
    view: heads
    zoom: grid
    panels: [attention, measures]
    keep_hidden: [muted]
    say: >-
      Tutorials end with this [[grid]], and call it a heat map. On unseen dates, ${alignment} of the weight is on the [[right place]].
      But weights only show where a model looks. Does its answer depend on them?
    claims:
      - {measure: alignment, above: 0.6}

  - title: Make one row look elsewhere
    panels: [attention]
    focus: {query: 3, key: top}
    interventions: [{do: force, query: 3, key: 0}]
    point: {rows: 3}
    ask:
      step: end
      question: We will force the row for the year's last digit to look at the first character. How many dates stay right?
      choices: [Nearly all, Few, About two thirds]
      answer: 1
      why_not:
        - It does not keep the year in its state; it fetches each digit.
        - No format has the year's last digit at the start.
      because: It fetches that digit as it writes it.
    say: Only ${forced} stay right.
    claims:
      - {name: forced, measure: exact, below: 0.3}

  - title: What it writes now
    view: train
    panels: [answers]
    interventions: [{do: force, query: 3, key: 0}]
    say: >-
      That row is still forced. Compare the fourth digit of each answer with the right one, in brackets. A change like this is an
      [[intervention]], and it shows that the row's weights matter.
    recap: A heat map shows where a model looks. Only an intervention shows whether that matters.
    claims:
      - {measure: exact, below: 0.3}

  - title: Try another row
    view: heads
    zoom: grid
    panels: [attention]
    focus: {query: 10, key: top}
    interventions: [{do: force, query: 10, key: 0}]
    point: {rows: 10}
    ask:
      step: end
      question: Now we force only the last row, which writes <eos>, in the same way. How many of its right answers stay right?
      choices: [Nearly all, Few, About half]
      answer: 0
      why_not:
        - This row has no digit to fetch.
        - The decoder can count to ten, whatever the input.
      because: Every answer is ten characters long.
    say: It gets ${spared} right, about as before. A row sums to 1, so it looks somewhere even when it needs nothing.
    recap: Every row must look somewhere, so some weights mean nothing.
    claims:
      - {name: spared, measure: exact, above: 0.3}
      - {measure: exact, minus: intact, above: -0.1}

  - title: Where it stops
    view: train
    panels: [answers]
    input: 20 September, 2025
    target: 2025-09-20
    focus: {query: 6, key: top}
    on_its_own: true
    say: >-
      The marked date is in none of the four formats that it trained on. It may come out right or wrong: success on familiar inputs
      says nothing about other kinds. Press / and try some of your own.
    recap: A model is tested only on the kinds of input that you gave it.
