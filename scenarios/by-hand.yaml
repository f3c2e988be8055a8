# The numbers are those of Raimi Karim's "Illustrated: Self-Attention" (2019).
title: Self-attention by hand
about: >-
  Three inputs, small whole numbers and no training. Work out a query, a score, a weight and an output with a
  pencil, then check each against the screen.
model:
  kind: worked
  score: dot                # scaled_dot divides by √3; additive needs a `v`
  tokens: [x1, x2, x3]
  inputs: [[1, 0, 1, 0], [0, 2, 0, 2], [1, 1, 1, 1]]
  # Each matrix multiplies an input row from the right.
  w_query: [[1, 0, 1], [1, 0, 0], [0, 0, 1], [0, 1, 1]]
  w_key: [[0, 0, 1], [1, 1, 0], [0, 1, 0], [1, 1, 0]]
  w_value: [[0, 2, 0], [0, 3, 0], [1, 0, 3], [1, 1, 0]]

lesson:
  - title: Query, key, value
    view: flow
    phase: query
    focus: {query: 0, key: 0}
    say: >-
      Three matrices turn each input (x1, x2, x3) into three vectors. Its query is what it looks for, its key is
      what it is found by, and its value is what it hands over.

  - title: Make a query
    view: scores
    focus: {query: 2, key: 0}   # x3's row, so that x1's query is not on screen
    hide: [weights, context]
    ask:
      when: after
      question: >-
        x3's query, [2 1 3], is its input row times each column of w_query. Now x1: its row is [1 0 1 0], and
        the last column is [1 0 1 1]. What is the last number of x1's query? Press = to answer.
      number: 2
      because: 1×1 + 0×0 + 1×1 + 0×1 = 2.
    say: >-
      The other two columns give 1 and 0, so x1's query is [1 0 2]. Keys and values are made in the same way.

  - title: Make a score
    keep_hidden: [context]
    view: scores
    focus: {query: 0, key: 1}
    hide: [weights, context]
    ask:
      when: after
      question: x1's query is [1 0 2] and x2's key is [4 4 0]. Multiply them place by place and add. What is the score?
      number: 4
      because: 1×4 + 0×4 + 2×0 = 4.
    say: >-
      That is a dot product. It needs a query and a key of the same width. The inputs and the values may have
      other widths.

  - title: Make a weight
    keep_hidden: [context]
    hide: [weights, context]
    ask:
      when: after
      question: x1's scores are 2, 4 and 4. Their exps are 7.4, 54.6 and 54.6. What share of the total does x2 get, from 0 to 1?
      number: 0.47
      tolerance: 0.01
      because: 54.6 / 116.6 = 0.47.
    say: >-
      That is softmax. The weights are all positive, and they sum to 1.
    claims:
      - {measure: weight, queries: 0, keys: 1, above: 0.46, below: 0.48}
      - {measure: weight, queries: 0, keys: [0, 1, 2], above: 0.999, below: 1.001}

  - title: Make an output
    hide: [context]
    ask:
      when: after
      question: The weights are 0.06, 0.47 and 0.47. The values start with 1, 2 and 2. What does their weighted sum start with?
      number: 1.94
      tolerance: 0.05
      because: 0.06×1 + 0.47×2 + 0.47×2 = 1.94.
    say: >-
      The whole sum, [1.94 6.68 1.60], is x1's context: a blend of the values, mostly x2's and x3's.

  - title: A clear lead
    focus: {query: 1, key: 1}
    hide: [weights, context]
    ask:
      when: after
      question: x2's scores are 4, 16 and 12. How much weight does the 16 get?
      choices: [About half, About three quarters, Nearly all]
      answer: 2
      because: Only differences count, and a lead of 4 is a factor of 55.
    say: >-
      It gets ${top}, so this context is almost a copy of x2's value.
    claims:
      - {name: top, measure: weight, queries: 1, keys: 1, above: 0.98}

  - title: The whole grid
    view: heads
    zoom: grid
    focus: {query: 0, key: 1}
    say: >-
      A row is a query and a column is a key; a blank cell is almost 0. Rows sum to 1; columns need not. Looking
      is not mutual: x1 gives x2 ${there}, but x2 gives x1 ${back}.
    claims:
      - {name: there, measure: weight, queries: 0, keys: 1, above: 0.46}
      - {name: back, measure: weight, queries: 1, keys: 0, below: 0.001}

  - title: Smaller scores, softer weights
    focus: {query: 1, key: 1}
    interventions: [{do: temperature, value: 1.732}]
    say: >-
      A Transformer divides each score by the root of the key's width, here √3. x2's weight on itself falls from
      0.98 to ${soft}. The scaling lesson shows why that helps.
    claims:
      - {name: soft, measure: weight, queries: 1, keys: 1, above: 0.9, below: 0.92}

  - title: Your turn
    view: scores
    focus: {query: 0, key: 2}
    say: >-
      Press e to change a number, and everything follows. Can you make x1 look mostly at x3? In a real model,
      training picks the three matrices. Next: bottleneck.
