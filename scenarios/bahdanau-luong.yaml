title: Bahdanau's wiring and Luong's
about: >-
  Two ways to put attention into an RNN decoder, followed box by box on the same date. One looks and then
  steps; the other steps and then looks.
task: {kind: dates}
model: {kind: rnn}
train: {steps: 400, learning_rate: 0.005, schedule: cosine}
variants:
  bahdanau: {model: {query: previous, score: additive}}
  luong: {model: {query: current, score: general, input_feeding: true}}
probes:
  - September 20, 2025
  - 18 Jun 2025
  - 11-09-1989

lesson:
  - title: The same start
    step: end
    view: flow
    phase: encode
    variant: bahdanau
    input: September 20, 2025
    focus: {query: 6, key: 2}
    say: >-
      Both models read the date in both directions and keep a state for each character: one coloured row each,
      blue below 0 and orange above. They differ in the decoder. We follow the step that writes the 9.

  - title: Bahdanau looks first
    phase: query
    say: >-
      The query is made from the decoder's previous state, s[t−1]. That state has not yet read the 0 that was just
      written.

  - title: Scores become an alignment
    phase: softmax
    say: >-
      The query gives each character a score. Softmax turns the scores into weights, called the alignment.
      This row puts ${month} on "September".
    claims:
      - {name: month, measure: weight, queries: 6, keys: {from: 0, to: 9}, above: 0.6}

  - title: Then the cell steps
    phase: mix
    say: >-
      The weighted sum of the encoder's states is the context. It goes into the cell, the decoder GRU, with the
      last character, y[t−1]. The new state predicts the next one.

  - title: Luong's order
    variant: luong
    phase: cell
    ask:
      question: Luong runs the cell first, then attends. What has his query read that Bahdanau's has not?
      choices: [The next character, The character just written, The whole answer]
      answer: 1
      because: It is the current state, not the previous one.
    say: >-
      In the diagram the cell, decoder GRU, now stands above the query.

  - title: The attention vector
    phase: mix
    say: >-
      The context comes too late for the cell, so a layer joins the two: tanh(W [context; state]). This
      attention vector predicts the character. It is not the context, nor the weights.

  - title: Input feeding
    phase: cell
    focus: {query: 7, key: 2}
    say: >-
      One character later, that attention vector is fed into the cell as a[t−1], so the decoder knows what it has
      just looked at. Luong made this optional; here it is on.

  - title: Which is better?
    view: compare
    chart: {measure: exact, by: step}
    ask:
      question: Which wiring ends up with more dates right?
      choices: [Bahdanau's by far, Luong's by far, They tie]
      answer: 2
      because: Dates are too easy to tell them apart.
    say: >-
      Bahdanau's gets ${bahdanau.exact} and Luong's ${luong.exact}. The wiring and the score are separate
      choices: any score fits either wiring.
    claims:
      - {measure: exact, variant: bahdanau, above: 0.97}
      - {measure: exact, variant: luong, above: 0.97}

  - title: What they share
    view: train
    variant: bahdanau
    interventions: [{do: uniform}]
    say: >-
      Both make a fresh context for each output token, an idea from 2014, before the Transformer. Here the weights
      are evened out, so every context is the same. Bahdanau's now gets ${first} right, and Luong's ${second}.
    claims:
      - {name: first, measure: exact, variant: bahdanau, below: 0.1}
      - {name: second, measure: exact, variant: luong, below: 0.1}
