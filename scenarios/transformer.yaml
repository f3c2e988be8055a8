title: The Transformer, part by part
about: >-
  The dates again, by a model made of attention. Walk its map box by box, from the tokens to the next token's
  probabilities, and find the sum that you did by hand in three places.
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
    step: 0
    view: flow
    picture: wirings
    variant: transformer
    input: September 20, 2025
    focus: {site: cross, layer: 1, head: 0, query: 6, key: top}
    say: >-
      Two models for the dates. On the right, the [[RNN]] hands a state from token to token. On the left, the [[Transformer]] has no such
      chain: only attention joins its tokens. We will walk its map from the bottom up.
    recap: A Transformer has no chain of states. Only attention moves information between tokens.

  - title: Tokens become vectors
    picture: map
    panels: [map]
    phase: embed
    focus: {site: encoder, layer: 0, head: 0, query: 10, key: top}
    point: {boxes: [input]}
    say: >-
      Start at the bottom left. Each character is swapped for its [[embedding]], a [[vector]] of 64 numbers. Nothing in it says where the
      character stands, so a vector for its [[position]] is added.

  - title: The date looks at itself
    phase: context
    point: {heads: [{site: encoder}]}
    say: >-
      The encoder's first box is [[self-attention]], the sum that you did by hand. Every character makes a query, a key and a value,
      and takes a blend of the values. So a "2" can take in its neighbours.

  - title: Four looks at once
    picture: numbers
    panels: [phase]
    phase: mix
    say: >-
      That box holds four attentions, called [[heads]]. Each makes its own queries, keys and values from all 64 numbers, so each has its own
      grid. Their contexts are laid side by side, and one more matrix, Wo, mixes them.

  - title: The result is added on
    picture: map
    panels: [map]
    phase: residual
    point: {boxes: [residual]}
    say: >-
      The thick line is each token's own vector, its [[residual stream]]. A box reads from it, and at ⊕ adds its result back. After
      each ⊕, [[layer norm]] brings the numbers back to a steady size.

  - title: A small network
    phase: feed_forward
    point: {boxes: [feed_forward]}
    ask:
      when: after
      question: >-
        The [[feed-forward]] box puts a token's vector through two matrices, setting negative numbers to 0 in between. What can it know
        of the other tokens?
      choices: [What attention has added, Nothing at all, All their vectors]
      answer: 0
      why_not:
        - The vector already holds a blend of them, from the ⊕ below.
        - It is handed one token's vector at a time.
      because: It sees one token's vector, and no other.
    say: Attention gathers, and feed-forward works on what was gathered. The pair is one [[layer]]. This encoder has two, 0 and 1.
    recap: A layer is attention, then a small network for each token. Both add to the token's vector.

  - title: The answer looks at itself
    phase: context
    focus: {site: decoder, layer: 0, head: 0, query: 6, key: top}
    point: {heads: [{site: decoder}]}
    say: >-
      Now the decoder, on the right. In training it reads <sos> and the right answer. It starts with self-attention too, but a [[mask]]
      gives every later token a weight of 0. So each token sees only the answer so far.
    claims:
      - {measure: weight, queries: {from: 0, to: 4}, keys: {from: 5, to: 10}, below: 0.000001}

  - title: The answer looks at the date
    focus: {site: cross, layer: 0, head: 0, query: 6, key: top}
    point: {boxes: [cross_attention, memory]}
    say: >-
      The same sum, a third time: [[cross attention]]. The queries come from the decoder. The keys and values (k,v) come along the
      wire, from the top of the encoder. This is the job that the RNN's attention did.
    recap: The same attention is in three places. The input looks at itself, the output at itself, and the output at the input.

  - title: Out at the top
    phase: output
    focus: {site: cross, layer: 1, head: 0, query: 6, key: top}
    point: {boxes: [output]}
    say: >-
      After feed-forward and a second layer, one last matrix gives a score, or [[logit]], to each token that could come next. Softmax
      makes them probabilities. The likeliest after "2025-0" is at the top right: an untrained guess.

  - title: The next token's probabilities
    step: end
    picture: numbers
    panels: [phase]
    say: >-
      Each row is one place in the answer: the right token, its probability p, and the likeliest tokens. Training has pushed each p
      toward 1. To write, the model takes the likeliest, reads it in, and goes up the map again.
    recap: At the top, softmax gives a probability for each token that could come next.
    claims:
      - {measure: loss, below: 0.05}
      - {measure: exact, above: 0.95}

  - title: Cut the wire
    view: train
    panels: [answers]
    interventions: [{do: mute, site: cross}]
    ask:
      step: end
      question: It now gets these dates right. We mute cross attention, and leave every other box on. What does it write?
      choices: [The right dates, One answer for every date, A different wrong date for each]
      answer: 1
      why_not:
        - The encoder still reads the date, but nothing carries it across.
        - To differ, the answers would need something from the date.
      because: Nothing else joins the decoder to the date.
    say: ${muted} of unseen dates are right. The decoder is left with only its own tokens to go by.
    claims:
      - {name: muted, measure: exact, below: 0.01}

  - title: Where it stops
    view: compare
    panels: [table]
    say: >-
      "in sequence" counts stages that must wait their turn in training: one per token, or one per layer. That pays on chips that do thousands
      of sums at once. Here the Transformer, which is larger, is slower: see "ms/step".
    claims:
      - {measure: parameters, minus: rnn, above: 100000}
