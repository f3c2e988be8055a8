title: Positions and order
about: >-
  To attention, its input is a bag of tokens. Take away the position vectors, predict what a Transformer can
  still learn, and then see how waves give it back the order.
task: {kind: reverse}
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 1}
train: {steps: 1200, learning_rate: 0.006, warmup: 50, schedule: cosine}
variants:
  sinusoidal: {}
  learned: {model: {positions: learned}}
  none: {model: {positions: none}}
  none-sort: {model: {positions: none}, task: {kind: sort}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: A Transformer with one part missing
    step: 0
    view: flow
    picture: map
    panels: [map]
    phase: embed
    variant: none
    variants: [sinusoidal, none]
    input: kdkdkdhb
    focus: {site: encoder, query: 0, key: 2}
    point: {boxes: [input]}
    say: >-
      This small Transformer must write a string backwards. We have left out one thing, at the bottom: no [[position]] is added.
      Each letter goes in as its [[embedding]] alone.

  - title: Equal letters, equal vectors
    picture: numbers
    panels: [phase]
    say: >-
      Each row is one letter's [[embedding]] (table[id], times a fixed factor), with its numbers drawn as colours. Compare the three k rows: they are the same,
      wherever the k stands. So are the three d rows.

  - title: Can it reverse?
    step: end
    view: compare
    panels: [curves, table]
    chart: {measure: exact, by: step}
    ask:
      step: 0
      question: >-
        We train it ("none") beside a twin that has positions ("sinusoidal"). The chart will show the share of [[whole answers]] right.
        How will "none" end?
      choices: [As good as its twin, Near zero, About half as good]
      answer: 1
      why_not:
        - Nothing tells it which letter came last.
        - Only a lucky guess gets a whole string into order.
      because: A weighted sum is the same in any order, so abc and cab look alike.
    say: It gets ${without} right, and its twin ${with}.
    recap: A weighted sum is the same in any order, so attention alone cannot see order.
    claims:
      - {name: without, measure: exact, below: 0.06}
      - {name: with, measure: exact, variant: sinusoidal, above: 0.9}

  - title: Which k?
    view: heads
    zoom: grid
    panels: [attention]
    focus: {site: cross, query: 3, key: 4}
    point: {cells: [[3, 0], [3, 2], [3, 4]]}
    hide: [weights]
    ask:
      when: after
      question: >-
        This is its cross attention. To write the first k of the answer, it should look at the last k of the input. What is the most weight
        that this k could ever get?
      choices: [All of it, A half, A third]
      answer: 2
      why_not:
        - The other two k's have the same key, and so the same score.
        - There are three k's to share it, not two.
      because: The three k's have the same key, so they get the same weight.
    say: A third is the most. Here each lit cell holds ${third}. No training can make them differ.
    claims:
      - {name: third, measure: weight, queries: 3, keys: 4, below: 0.334}

  - title: Waves mark the place
    view: flow
    picture: numbers
    panels: [phase]
    phase: embed
    variant: sinusoidal
    focus: {site: encoder, query: 4, key: 4}
    say: >-
      The twin adds a vector to each letter, read off these waves ("sinusoids"). The dots are the last k's numbers, so no two k's are alike.
      Fast waves tell neighbours apart, and slow ones far places. (The square compares places.)
    recap: So a vector for each position is added to each embedding. It can be read off waves, or learned.

  - title: A query can ask for a place
    view: heads
    picture: lines
    panels: [attention]
    input: hdkapcm
    focus: {site: cross, query: 0, key: top}
    say: >-
      Now a key can say where it stands. In the twin's cross attention the lines cross over: the first letter written looks at the last
      one read, and so on, like a mirror.
    claims:
      - {measure: mirror, site: cross, above: 0.55}

  - title: The waves are not magic
    view: compare
    panels: [curves, table]
    variant: learned
    variants: [sinusoidal, learned, none]
    say: >-
      A third model, "learned", starts with a random vector for each position, and lets training tune it. It gets ${exact} right.
      Each place just needs a vector of its own.
    claims:
      - {measure: exact, above: 0.9}

  - title: Another task
    view: train
    panels: [answers]
    variant: none-sort
    variants: [none-sort]
    ask:
      step: 0
      question: >-
        This untrained model has no positions either. It must put the letters in alphabetical order, as in the brackets. How will it end?
      choices: [Nearly always right, Right about half the time, Near zero again]
      answer: 0
      why_not:
        - It lacks nothing that sorting needs.
        - To sort, it must know which letters there are, but not where they stood.
      because: abc and cab sort to the same answer.
    say: It sorts ${exact} of unseen strings. A bag of letters is all that sorting needs.
    recap: A task that does not depend on the input's order, such as sorting, needs no positions.
    claims:
      - {measure: exact, above: 0.9}

  - title: Where it stops
    view: train
    panels: [answers]
    variant: sinusoidal
    variants: [sinusoidal]
    input: cjfapelhnobdgikm
    say: >-
      The waves go on for ever, but training reached only 10 letters. The marked line has 16, and even the twin with waves gets it
      wrong. Having a vector for a place is not knowing how to use it.
