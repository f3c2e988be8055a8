title: The KV cache
about: >-
  A model that writes keeps every token's keys and values, and they fill its memory. Shrink that cache in two ways, by sharing
  and by forgetting, and see what each one costs.
task: {kind: reverse, symbols: 12, length: [2, 8]}
model:
  kind: transformer
  encoder_layers: 0         # decoder-only: input and answer are one sequence
  decoder_layers: 2
  d_model: 32
  d_ff: 32
  heads: 4
  norm: pre
  positions: learned
train: {steps: 1500, optimizer: adamw, learning_rate: 0.005, weight_decay: 0.1, warmup: 50, schedule: cosine, pace: 300}
variants:
  full: {}
  shared: {model: {kv_heads: 1}}
  window: {model: {window: 4}}
probes: [hdkafcjb, gbk, elcia]

lesson:
  - title: Writing a token at a time
    step: end
    view: generate
    panels: [answer, attention]
    variant: full
    input: hdkafcjb
    position: 3
    say: >-
      This [[decoder-only]] model reverses a string. To write each letter, the newest token makes a [[query]], and needs the [[key]] and the
      [[value]] of every token so far. Press ← and → to go through the answer.
    claims:
      - {measure: exact, above: 0.9}

  - title: The same work again?
    view: heads
    zoom: grid
    panels: [attention]
    focus: {site: decoder, layer: 1, head: 0}
    input: gbk
    ask:
      when: after
      question: Each new token adds a row and a column to this grid. What happens to the keys and values of the earlier tokens?
      choices: [They all change, They stay the same, Only the latest changes]
      answer: 1
      why_not:
        - They could change only if they saw the new token. Look at the hatched cells.
        - The latest cannot look ahead either.
      because: The [[mask]] hides later tokens from them, in every layer.
    say: So they need to be worked out only once. A query is used only for its own row, so no query need be kept at all.

  - title: Keep them
    view: generate
    panels: [answer, cache]
    input: hdkafcjb
    position: 4
    say: >-
      The [[KV cache]] keeps them. Each ■ is one token's keys and values in one layer. Only the newest token goes through the layers. The
      answer is the same, for far less work. Press → and watch it grow.
    recap: Earlier tokens' keys and values never change, so a cache keeps them. It saves work, and takes memory.

  - title: The price is memory
    position: end
    say: >-
      Read the product: 18 tokens, a key and a value of 8 numbers each, 4 heads, 2 layers. It is tiny here. With 4,096 tokens, 128 numbers
      each, 32 heads and 32 layers, it is over a billion numbers for one text.

  - title: One set of keys for all
    variant: shared
    hide: [model]
    ask:
      when: after
      question: >-
        In this variant, a layer's four heads keep their own queries, but share one set of keys and values. How large is its cache, beside the last
        one?
      choices: [A quarter of the size, Half the size, The same size]
      answer: 0
      why_not:
        - Both the keys and the values go from four sets to one.
        - Queries are used once, and never kept. Only keys and values count.
      because: One set is kept in place of four.
    say: That is multi-query attention (Shazeer, 2019). Sharing within groups is [[grouped-query attention]] (Ainslie et al., 2023).
    recap: Heads can share keys and values. The cache shrinks, and every token is still in view.

  - title: Sharing on the map
    view: flow
    picture: map
    panels: [map]
    phase: query
    point: {boxes: [self_attention]}
    say: >-
      The four joined squares are a layer's heads. Each asks its own question of the same keys, so each has its own weights. Every earlier token is still in
      view, and this model gets ${exact} of unseen strings right.
    claims:
      - {measure: exact, above: 0.9}

  - title: Or see only the nearest
    view: heads
    zoom: grid
    panels: [attention]
    variant: window
    input: gbk
    focus: {site: decoder, layer: 0, head: 0, query: 6, key: top}
    point: {rows: 6}
    say: >-
      A third model has a [[sliding window]] of 4. A token sees itself and the three before it. Older ones are masked, just as later ones
      are, so the triangle becomes a band.
    claims:
      - {measure: weight, queries: 6, keys: [0, 1, 2], below: 0.000001}

  - title: How far can it reach?
    point: {rows: 6}
    ask:
      when: after
      question: >-
        To end its answer, it needs the first letter of the input. In gbk that is 5 places back, and in a string of eight letters 15. Which strings can it learn to reverse?
      choices: [All of them, None of them, Only the short ones]
      answer: 2
      why_not:
        - The last letter that it must write is the first that it read, up to 15 tokens back.
        - A short string is still within its reach.
      because: Each layer can pass a letter on by 3 places, so two layers reach 6 back.
    say: That is enough for gbk, and not for much more.

  - title: Short strings and long ones
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    say: The length of the string runs along the bottom. The model with the window gets ${short} right at 2 or 3 letters, and ${long} at 6 or more.
    recap: A window caps the cache. What lies beyond the reach of all its layers is lost.
    claims:
      - {name: short, measure: exact, length: [2, 3], above: 0.7}
      - {name: long, measure: exact, length: {from: 6, to: 8}, below: 0.1}

  - title: A cache that stops growing
    view: generate
    panels: [answer, cache]
    input: hdkafcjb
    position: 5
    say: >-
      What no query will see again can be thrown away: □. The cache holds 4 tokens, however long the text grows: press → and see. But the
      first letters are gone before they are needed, and the answer is wrong.
    claims:
      - {measure: exact, length: 8, below: 0.1}

  - title: Side by side
    view: compare
    panels: [table]
    say: >-
      Read "cache" and "whole". Both ways cut the cache to about a quarter. With shared keys, ${shared.exact} of answers are still right. With
      the window, ${window.exact} are.
    claims:
      - {measure: exact, variant: shared, minus: full, above: -0.1}
      - {measure: exact, variant: shared, minus: window, above: 0.4}

  - title: Where it stops
    say: >-
      This task is too easy to show what sharing costs: large models can lose a little. And it is unkind to a window. In real text most
      clues are near, windows are far wider, and often some layers keep the full view.
    recap: What a smaller cache costs depends on the task. Measure it.
