title: What attention costs
about: >-
  Count what doubles and what quadruples as a text grows. Then follow FlashAttention's trick, a block of keys at a time,
  to the same answer with no grid in memory.
model:
  kind: worked
  score: dot
  tokens: [the, old, dog, ran]
  inputs: [[1, 0], [0, 1], [2, 1], [0, 2]]
variants:
  4 tokens: {}
  8 tokens:
    model:
      tokens: [the, old, dog, ran, to, its, warm, bed]
      inputs: [[1, 0], [0, 1], [2, 1], [0, 2], [1, -1], [1, 2], [3, 1], [1, 1]]

lesson:
  - title: Count the numbers
    view: flow
    picture: numbers
    panels: [phase]
    phase: scores
    variant: 4 tokens
    focus: {query: 2, key: 1}
    say: >-
      Here is one [[head]] on four tokens. Each token has a [[query]] and a [[key]] of 2 numbers, so Q holds 4×2 = 8, and so does K. Every query meets every
      key, so there are 4×4 = 16 [[scores]].

  - title: Twice the text
    ask:
      when: after
      question: We will give it eight tokens. Q will then hold 16 numbers. How many scores will there be?
      number: 64
      because: 8×8 = 64.
    say: Twice as many queries each meet twice as many keys.

  - title: Twice, and four times
    view: compare
    panels: [grids]
    variant: 8 tokens
    say: >-
      What is done for each token doubles: its query, key and value, and its [[feed-forward]] box. What is done for each pair quadruples: the scores, the weights and the
      blend. The [[parameters]] do not grow at all.
    recap: With twice the tokens, the work for each token doubles, and the grid quadruples.

  - title: A long document
    ask:
      when: after
      question: A score takes 4 bytes. At 1,000 tokens, one head's grid takes 4 MB. What does it take at 100,000?
      choices: [400 MB, 4 GB, 40 GB]
      answer: 2
      why_not:
        - That would be so if it grew only as the tokens do.
        - A hundred times the tokens make 100×100 times the cells.
      because: A hundred times the tokens make 100×100 times the cells.
    say: And a model has hundreds of heads. Yet the grid is only a step on the way to the contexts. Must it be kept?

  - title: The whole row at once
    view: scores
    panels: [table, values]
    focus: {query: 7, key: 6}
    say: >-
      Here is the last token's row, done in the usual way. Each weight needs the total of the whole row, so it seems that all eight scores must be at hand
      first. Note the [[context]] in the last line.
    claims:
      - {measure: weight, queries: 7, keys: 6, above: 0.47, below: 0.48}

  - title: Two keys at a time
    picture: blocks
    panels: [table]
    focus: {query: 7, key: 0}
    say: >-
      Now we take two keys at a time, a "block", and put off the dividing. We keep three things: the top score so far,
      the total of e^(score − top), and the blend, which is the values times those
      same numbers. Here each key adds e⁰ = 1. Subtracting the top keeps them from growing too large to store.

  - title: A new top
    focus: {query: 7, key: 2}
    hide: [shares]
    ask:
      when: after
      question: >-
        The top has risen from 1 to 3, so the old total of 2 is multiplied by e⁻² = 0.135. The new keys add e⁰ = 1 and e⁻¹ = 0.37. What is the total now?
      number: 1.64
      tolerance: 0.02
      because: 2×0.135 + 1 + 0.37 = 1.64.
    say: The old blend shrinks by the same factor. The first two scores are never needed again.
    recap: An online softmax keeps a top score, a total and a blend, and shrinks them when the top rises.

  - title: No new top
    focus: {query: 7, key: 4}
    ask:
      when: after
      question: This block had no higher score, so nothing shrank. After the last block we divide the blend by the total. How will that compare with the usual context?
      choices: [Only roughly equal, The same, Nearer the last keys]
      answer: 1
      why_not:
        - No key is left out, and each ends with its own e^(score − top).
        - The shrinking puts every key on the same footing.
      because: Each key ends with its own e^(score − top), and the top cancels.
    say: Press n to see.

  - title: The same answer
    focus: {query: 7, key: top}
    say: >-
      The two last lines agree. This is an [[online softmax]], and [[FlashAttention]] does it for every row. It holds one block at a time, in a chip's small, fast
      memory, and never writes the grid out.
    recap: FlashAttention gets the same answer with no grid in memory.

  - title: Where it stops
    view: compare
    panels: [grids]
    ask:
      when: after
      question: With FlashAttention, the text doubles again. What happens to the number of scores that are worked out?
      choices: [It quadruples, It doubles, It stays]
      answer: 0
      why_not:
        - That is so of the memory. Every query still meets every key.
        - Each block is forgotten, but it was worked out first.
      because: Every query still meets every key.
    say: It saves memory, and the time of moving it. To work out fewer scores, a model must look at less, as with a [[sliding window]].
    recap: It still works out every score.
