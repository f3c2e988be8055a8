title: Rotary positions
about: >-
  Most language models no longer add a vector for each position. They turn queries and keys instead. See why,
  and test what carries over to inputs longer than any in training.
task:                       # write the last three of 3 to 12 letters
  kind: grammar
  rules:
    sentence: [["<none-or-five> <up-to-four> <letter:1> <letter:2> <letter:3>", "<letter:1> <letter:2> <letter:3>"]]
    none-or-five: [["", ""], ["<two:1> <two:2> <letter>", ""]]
    up-to-four: [["", ""], ["<letter>", ""], ["<two>", ""], ["<two> <letter>", ""], ["<two:1> <two:2>", ""]]
    two: [["<letter:1> <letter:2>", ""]]
    letter: [[a, a], [b, b], [c, c], [d, d], [e, e], [f, f], [g, g], [h, h]]
model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, d_model: 32, d_ff: 0, heads: 1, d_k: 8, norm: pre}
train: {steps: 1000, learning_rate: 0.01, warmup: 50, schedule: cosine, eval_every: 100, pace: 200}
variants:
  sinusoidal: {}
  rope: {model: {positions: rope}}
  rope-window: {model: {positions: rope, window: 6}}
  copy-sinusoidal:
    task: &copy {kind: copy, symbols: 32, distinct: true, length: [3, 10], valid_length: [3, 26]}
    model: {decoder_layers: 2, heads: 4}
  copy-rope: {task: *copy, model: {decoder_layers: 2, heads: 4, positions: rope}}
  copy-alibi: {task: *copy, model: {decoder_layers: 2, heads: 4, positions: alibi}}

lesson:
  - title: A rule about distance
    step: end
    view: heads
    zoom: grid
    panels: [attention]
    variant: sinusoidal
    variants: [sinusoidal]
    input: &short d g a h c f
    target: h c f
    focus: {query: 7, key: 4}
    point: {cells: [[7, 4], [8, 5], [9, 6]]}
    say: >-
      This model has one head, and must write the last three letters of its input: here h c f. One rule does it all: look three places back.
      It trained on 3 to 12 letters, and gets ${exact} of unseen strings right.
    claims:
      - {measure: exact, above: 0.95}
      - {measure: weight, queries: 7, keys: 4, above: 0.5}

  - title: The same rule, further along
    picture: words
    input: &longer b e g d a e b g d b d g a h c f
    target: h c f
    focus: {query: 19, key: 16}
    say: >-
      Now there are 16 letters. From [c] it should look three back, at f, but that gets only ${lost}. Each [[position]] is a vector,
      read off waves and added. This one says "I am at 19", and training never got that far.
    recap: An added position says where a token is. Many rules need how far apart two tokens are.
    claims:
      - {name: lost, measure: weight, queries: 19, keys: 16, below: 0.35}

  - title: Position as a turn
    view: scores
    picture: rotation
    panels: [rotation]
    variant: rope
    variants: [rope]
    input: *short
    target: h c f
    focus: {query: 7, key: 4}
    say: >-
      This twin has [[rotary positions]], or RoPE (Su and others, 2021). A query or key is cut into pairs of numbers, each a hand
      on a dial. Every place further on turns the hand by a fixed angle, large or small.

  - title: Move them both
    input: *longer
    target: h c f
    focus: {query: 17, key: 14}
    hide: [weights]
    ask:
      when: after
      question: Here are the same two tokens, each ten places further on. What has happened to their [[dot product]], q·k?
      choices: [It has grown, It is the same, It has shrunk]
      answer: 1
      why_not:
        - Turning a hand does not make it longer.
        - Both hands turned by the same extra angle.
      because: It depends on the hands' lengths and the angle between them. Neither has changed.
    say: So a score can tell how far apart two tokens are, but not where.
    recap: RoPE turns queries and keys by their positions. A score then depends on distance, not on place.

  - title: The rule carries over
    view: heads
    picture: words
    panels: [attention]
    focus: {query: 19, key: 16}
    say: >-
      Here are the 16 letters that beat the first model. With RoPE, "three back" scores the same everywhere, even at places that training never
      reached. The f gets a weight of ${found}.
    claims:
      - {name: found, measure: weight, queries: 19, keys: 16, above: 0.45}

  - title: Much further along
    input: &longest >-
      f a c h e f b d g c a f h d b e c g f a d h b f e c a g d f h b c e a f g d c h b a f e b e g d a e b g d b d g a h c f
    target: h c f
    focus: {query: 63, key: 60}
    hide: [weights]
    ask:
      when: after
      question: Now 44 more letters stand in front. The f three back gets the very same score as before. What about its weight?
      choices: [It must be the same, It may be far more, It may be far less]
      answer: 2
      why_not:
        - Softmax weighs a score against all the others in its row.
        - More keys can only share the weight further.
      because: The dials come round again, so a key at a distance that was never trained can score higher still.
    say: The f is left with ${left}.
    recap: A longer input brings distances that were never trained, and far keys can take the weight.
    claims:
      - {name: left, measure: weight, queries: 63, keys: 60, below: 0.3}

  - title: Hide the far keys
    variant: rope-window
    variants: [rope-window]
    say: >-
      This model has RoPE and a [[sliding window]]: a query sees only the nearest 6 tokens. So it never meets a new distance, and the f gets
      ${kept}, however long the input. The price: this head can fetch nothing from further back.
    claims:
      - {name: kept, measure: weight, queries: 63, keys: 60, above: 0.45}

  - title: Or charge for distance
    view: scores
    panels: [table]
    variant: copy-alibi
    variants: [copy-alibi]
    input: hdkapcm
    focus: {layer: 0, head: 0, query: 6, key: 2}
    say: >-
      [[ALiBi]] (Press and others, 2021) turns nothing. It takes a penalty off each score: see the column "bias". In this head that is 0.25 for each
      place back. Other heads have gentler slopes. Far keys fade, and are not cut off.

  - title: A rule that reaches far
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    variant: copy-rope
    variants: [copy-sinusoidal, copy-rope, copy-alibi]
    ask:
      step: 0
      question: >-
        Three two-layer models learn to copy a whole string of 3 to 10 letters, with waves, RoPE and ALiBi. Which of them will also cope with 22 to 26?
      choices: [None of them, RoPE alone, RoPE and ALiBi]
      answer: 0
      why_not:
        - It may last a few letters more, but a long copy needs new distances.
        - Both go by distance, but these distances were never trained.
      because: Each must look further back than it ever has.
    say: All three learn the trained lengths. At 22 to 26, waves get ${waves}, RoPE ${turned} and ALiBi ${charged}.
    recap: A rule about near tokens can carry over to longer inputs. One that must reach further than in training seldom does.
    claims:
      - {measure: exact, variant: copy-sinusoidal, length: {from: 3, to: 10}, above: 0.85}
      - {measure: exact, variant: copy-rope, length: {from: 3, to: 10}, above: 0.85}
      - {measure: exact, variant: copy-alibi, length: {from: 3, to: 10}, above: 0.85}
      - {name: waves, measure: exact, variant: copy-sinusoidal, length: {from: 22, to: 26}, below: 0.5}
      - {name: turned, measure: exact, variant: copy-rope, length: {from: 22, to: 26}, below: 0.5}
      - {name: charged, measure: exact, variant: copy-alibi, length: {from: 22, to: 26}, below: 0.5}

  - title: Where it stops
    say: >-
      We tried two made-up rules, the first on just a few inputs. Real text needs both near and far ones. To stretch a large model,
      Chen and others (2023) slow its dials, so that the angles stay familiar, and train it a little more.
