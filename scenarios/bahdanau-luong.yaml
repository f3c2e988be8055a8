title: Bahdanau's wiring and Luong's
about: >-
  Two ways to put attention into a decoder, followed wire by wire on the same date. One looks and then updates its
  state; the other updates and then looks.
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
  - title: Two wirings, one encoder
    step: end
    view: flow
    picture: wirings
    panels: [map]
    phase: encode
    variant: bahdanau
    input: September 20, 2025
    focus: {query: 6, key: top}
    point: {boxes: [input, encoder]}
    say: >-
      Bahdanau (2014) and Luong (2015) wired attention into a decoder in two ways. Both models here have learned dates, and both
      start alike: an encoder leaves a [[state]], h, for each character.

  - title: Bahdanau looks first
    picture: map
    panels: [map]
    phase: query
    point: {boxes: [query, decoder, output]}
    say: >-
      Each (s) is the decoder's state, and predicts the character above it. We follow the 9. Its state has not been made yet, so the
      [[query]] comes down from the old state, one to the left. That state wrote the 0, but has not read it back.

  - title: The query gives weights
    phase: softmax
    point: {boxes: [attention, input]}
    say: >-
      Each h gets a score against the query, here not by a dot product, but by a small learned formula: the [[additive score]]. Softmax turns the scores into weights.
      Those on "September" and its space sum to ${month}.
    claims:
      - {name: month, measure: weight, queries: 6, keys: {from: 0, to: 9}, above: 0.6}

  - title: Then the state is updated
    phase: mix
    point: {boxes: [context, decoder, output]}
    say: >-
      The context goes up into the [[cell]], the part that makes each new state. It takes three things: the old state, the character
      just written, and the context. The new state predicts the 9.
    recap: Bahdanau's decoder looks first. The old state asks, and the context goes into the new state.

  - title: Luong's query
    variant: luong
    phase: cell
    point: {boxes: [query, decoder, output]}
    ask:
      when: after
      question: Luong runs the cell first, so his query leaves the new (s), under the 9. What has it read that Bahdanau's had not?
      choices: [The 9, The 0 just written, The whole answer]
      answer: 1
      why_not:
        - The 9 is what it has yet to predict.
        - A decoder has read only what came before.
      because: The cell has run, and it reads the last character.
    say: So this query is one character more up to date.

  - title: The context comes too late for the cell
    phase: mix
    point: {boxes: [context, attention_layer, output]}
    say: >-
      The state is already made, so Luong adds a row. Each (a) combines the state below it with the context, and predicts the
      character. It is called the [[attention vector]], but it is not the weights.
    recap: Luong's decoder updates first. The new state asks, and is then combined with the context.

  - title: Remembering where it looked
    phase: cell
    focus: {query: 7, key: top}
    point: {boxes: [attention_layer, decoder, output]}
    say: >-
      One character later, follow the wire from the 9's (a) down into the next (s). It tells the cell what attention has just
      fetched. This is [[input feeding]]. Luong made it optional; here it is on.

  - title: Side by side
    picture: wirings
    phase: context
    focus: {query: 6, key: top}
    point: {boxes: [query, context, attention_layer, decoder, output]}
    say: >-
      Compare the two wires. On the left, the query leaves one state and the context enters the next. On the right, the query leaves
      a state and the context goes above it. Press ← → for other characters.

  - title: Which is better?
    view: compare
    panels: [table]         # a chart by step would already show the end
    ask:
      step: 0
      question: We are back at step 0. The column "whole" is the share of dates right. Which wiring will end higher?
      choices: [Bahdanau's by far, Luong's by far, They about tie]
      answer: 2
      why_not:
        - Luong's context comes later, but still before the prediction.
        - The old state is enough to know which digit is next.
      because: Either way, the context arrives before the prediction.
    say: Bahdanau's gets ${bahdanau.exact} right, and Luong's ${luong.exact}.
    claims:
      - {measure: exact, variant: bahdanau, above: 0.94}
      - {measure: exact, variant: luong, above: 0.94}

  - title: Even out the weights
    view: flow
    picture: wirings
    panels: [map]
    phase: softmax
    interventions: [{do: uniform}]
    point: {boxes: [attention]}
    ask:
      step: end
      question: Now we give every character the same weight, in both models. Which still gets most dates right?
      choices: [Neither, Bahdanau's, Luong's]
      answer: 0
      why_not:
        - Its cell now gets the same context for every digit.
        - Its (a) now gets the same context for every digit.
      because: Both need a fresh context for each character.
    say: Bahdanau's gets ${first} right, and Luong's ${second}.
    recap: Both rest on Bahdanau's idea, a fresh context for each output token.
    claims:
      - {name: first, measure: exact, variant: bahdanau, below: 0.1}
      - {name: second, measure: exact, variant: luong, below: 0.1}

  - title: Where it stops
    point: {boxes: [attention]}
    say: >-
      The weights are back. Dates are too easy to rank the wirings, and these two also score differently: Luong's uses a matrix, then
      a dot product. That is a separate choice, since any score fits either wiring.
    recap: The wiring and the score are separate choices. On dates, both wirings work.
