title: The Transformer, from the inside
about: >-
  The dates again, by a model made of attention. Follow one character's vector up the map, with its real numbers, and see
  what each box reads and what it adds.
task: {kind: dates}
model: {kind: transformer}  # the defaults: 2 + 2 layers, d_model 64, 4 heads, d_ff 128
train: {steps: 700, learning_rate: 0.003, warmup: 50, schedule: cosine}
variants:
  transformer: {}
  rnn: {model: {kind: rnn}}
probes:
  - September 20, 2025
  - 18 Jun 2025
  - 11-09-1989

lesson:
  - title: A model with no chain
    step: end
    view: flow
    picture: map
    panels: [map]
    phase: embed
    variant: transformer
    input: September 20, 2025
    focus: {site: encoder, layer: 0, head: 0, query: 10, key: top}
    point: {boxes: [input, residual]}
    say: >-
      This [[Transformer]] rewrites "September 20, 2025" as 2025-09-20. It hands no state from character to character. Each character has a [[vector]] of its own, which rides up
      the thick line, the [[residual stream]]. We will follow the "2" of "20" up the left tower.
    claims:
      - {measure: exact, above: 0.95}

  - title: It starts as two rows, added
    picture: vector
    panels: [phase]
    say: >-
      Read from the bottom up, as on the map. The [[embedding]] of "2" has 64 numbers; that width is called d_model. Every "2" has the same one. So a row
      for its [[position]], 10 counting from 0, is added. Check the first column: the top line is the sum.
    recap: A token's vector starts as its embedding plus its position.

  - title: Four heads share the width
    picture: map
    panels: [map]
    phase: query
    point: {heads: [{site: encoder, layer: 0}]}
    ask:
      when: after
      question: >-
        The first box is [[self-attention]]. Its four squares are four [[heads]], each doing the sum that you did by hand. Their four queries have 64 numbers
        in all. How many numbers has one head's query?
      number: 16
      because: 64 / 4 = 16.
    say: That is a head's width, [[d_k]]. More heads would each be narrower, and need no more parameters.

  - title: Each head reads all of it
    picture: vector
    panels: [phase]
    say: >-
      A head does not get a slice of the vector. Its own three matrices read all 64 numbers, and make a [[query]], a [[key]] and a [[value]] of 16: see "in all".
      Every other character does the same, and this query is scored against all their keys.

  - title: The heads are joined
    phase: mix
    say: >-
      Each head brings back a [[context]] of 16 numbers. Laid end to end they are 64 again: see how the joined line starts with head 0's. One more matrix,
      Wo, mixes them. The top line is all that this box has to say to the "2".
    recap: Each head is d_model / heads wide. Their contexts are joined, and Wo mixes them.

  - title: What happens to the old vector?
    phase: residual
    say: >-
      It stays. The box's result is only added to it, at the map's ⊕. So the "2" is still itself, and now holds something of the other characters. Then a
      [[layer norm]] brings the sum back to about the same length each time.
    recap: A box reads the vector and adds to it. A norm keeps its size steady.

  - title: A small network
    phase: feed_forward
    ask:
      when: after
      question: >-
        The next box, [[feed-forward]], puts this vector through two matrices, and sets negative numbers to 0 in between. Its result is added too. What can it know
        of the other characters?
      choices: [What attention has added, Nothing at all, All their vectors]
      answer: 0
      why_not:
        - The vector already holds a blend of them.
        - It is handed one vector at a time.
      because: It sees this one vector, and no other.
    say: Attention gathers, and feed-forward works on what was gathered. The pair is one [[layer]].

  - title: Over to the decoder
    picture: map
    panels: [map]
    phase: context
    focus: {site: cross, layer: 0, head: 0, query: 6, key: top}
    point: {boxes: [cross_attention, memory]}
    say: >-
      After two layers, our vector leaves along the wire, as a key and a value (k,v). The right tower reads the answer, of which we follow 2025-0. Its tokens look at those before them,
      and then, in [[cross attention]], at the date.
    recap: The input looks at itself, the answer at itself, and the answer at the input. It is the same sum each time.

  - title: The date comes in
    picture: vector
    panels: [phase]
    phase: residual
    say: >-
      Now we follow the last token written, the "0". Up to here it knew only the answer so far. The lit + line is what cross attention adds: a blend of the
      date's values, chosen by this token's queries.

  - title: Out at the top
    phase: output
    focus: {site: cross, layer: 1, head: 0, query: 6, key: top}
    position: 6
    say: >-
      After six boxes, one last matrix turns the vector into a score for each token, and [[softmax]] into probabilities. It began as a "0", and has become
      "next comes 9", with ${nine}. The 9 is written, and takes its own trip up.
    recap: At the top, the vector becomes a probability for each token that could come next.
    claims:
      - {name: nine, measure: probability, above: 0.9}

  - title: Cut the wire
    view: train
    panels: [answers]
    interventions: [{do: mute, site: cross}]
    ask:
      step: end
      question: It gets these dates right. We [[mute]] cross attention, and leave every other box on. What does it write?
      choices: [The right dates, One answer for every date, A different wrong date for each]
      answer: 1
      why_not:
        - The encoder still reads the date, but nothing carries it across.
        - To differ, the answers would need something from the date.
      because: Nothing else joins the decoder to the date.
    say: ${muted} of unseen dates are right.
    claims:
      - {name: muted, measure: exact, below: 0.01}

  - title: Why this design won
    view: flow
    picture: wirings
    panels: [map]
    phase: encode
    ask:
      when: after
      question: >-
        In training, the [[RNN]] takes 30 stages here, since each token waits for the one before. The Transformer takes all tokens through a layer together: 4 stages.
        How many would the Transformer take on a text ten times as long?
      choices: ["4", "40", "300"]
      answer: 0
      why_not:
        - Each stage has more to do, but none of that has to wait.
        - That is the RNN's count.
      because: No token waits for another.
    say: So it can use chips that do thousands of sums at once, and train on far more text. And any token reaches any other in one look.
    recap: No token waits for another, so a Transformer can be trained on far more text than an RNN.
