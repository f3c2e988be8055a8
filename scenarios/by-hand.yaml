# The numbers are those of Raimi Karim's "Illustrated: Self-Attention" (2019).
title: Attention by hand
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
  - title: Three words, as numbers
    view: flow
    picture: numbers
    panels: [phase]
    phase: query
    focus: {query: 0, key: 0, vector: query, dimension: 2}
    point: {boxes: [input]}
    keep_hidden: [weights, context]
    say: >-
      Now you will do all of attention yourself, for three words called x1, x2 and x3. Each starts as a row of four numbers that stand for it: its input.
      The shaded row is x1's. From its input, each word must make a query, a key and a value.

  - title: Where queries come from
    say: >-
      The upper table of numbers is new. It is a [[matrix]], called w_query. To multiply (×) x1's input by it, take a dot product with each column.
      The shaded row and the shaded column give the bright 2, at the lower right. So x1's whole [[query]] is [1 0 2].

  - title: Keys and values come the same way
    focus: {query: 0, key: 1, vector: key, dimension: 0}
    say: >-
      Another matrix, w_key, makes each word's [[key]]. x2's shaded row and the shaded column give the bright 4, the first number of x2's key, [4 4 0]. A third
      matrix, w_value, makes each [[value]] in just the same way. In a real model, training picks the numbers of all three.
    recap: Three matrices turn each input into its query, its key and its value.

  - title: Three words look at each other
    picture: map
    panels: [map]
    phase: query
    focus: {query: 0, key: 0}
    say: >-
      Read this map from the bottom up. The lit half is what you have just seen. Every word now has a query, a key and a value, so each both asks and
      answers: that is [[self-attention]]. Next, you will work out the top half by hand.

  - title: Make a score
    view: scores
    panels: [table]
    focus: {query: 0, key: 1}
    hide: [weights]
    keep_hidden: [softmax, context]
    ask:
      when: after
      question: >-
        Now x1 asks, with the query at the top, [1 0 2]. Each word answers with its key. What is the [[score]] of x2: the [[dot product]] of that
        query with x2's key, [4 4 0]?
      number: 4
      because: 1×4 + 0×4 + 2×0 = 4.
    say: Each line shows its three products, and then their sum, the score. x1's own key scores 2, and x3's scores 4.

  - title: Make a weight
    hide: [shares]
    keep_hidden: [context]
    ask:
      when: after
      question: >-
        The new column raises e to each score. For x2 that is 54.6, and the column's total is 117. The [[weight]] of x2 is its share of that
        total. What is it, to two decimal places?
      number: 0.47
      tolerance: 0.01
      because: 54.6 / 117 = 0.47.
    say: That is [[softmax]]. No weight is negative, and before rounding they sum to 1, as the last line shows.
    recap: Softmax raises e to each score and divides by the total. Only differences between scores count.
    claims:
      - {measure: weight, queries: 0, keys: 1, above: 0.46, below: 0.48}
      - {measure: weight, queries: 0, keys: [0, 1, 2], above: 0.999, below: 1.001}

  - title: Make a context
    panels: [table, values]
    focus: {query: 0, key: top}
    point: {panel: values}
    hide: [context]
    ask:
      when: after
      question: >-
        The [[context]] is the sum of weight × value. The weights are 0.06, 0.47 and 0.47, and the values' lit first numbers are 1, 2 and 2. What is the first
        number of the context?
      number: 1.94
      tolerance: 0.05
      because: 0.06×1 + 0.47×2 + 0.47×2 = 1.94.
    say: The last line has x1's whole context, [1.94 6.68 1.60], added up before rounding. It is a blend of the values, mostly x2's and x3's.
    recap: The context is the sum of weight × value. That is all there is to attention.

  - title: A clear lead
    focus: {query: 1, key: 1}
    hide: [softmax, context]
    ask:
      when: after
      question: Now x2 asks. Its scores are 4, 16 and 12. How much weight does the 16 get?
      choices: [About half, Nearly all, About three quarters]
      answer: 1
      why_not:
        - 16 is half of the total score, but softmax shares out e to the score.
        - A lead of 4 makes it about 55 times the next, not 3 times.
      because: Only differences count. 16 leads 12 by 4, so x2 gets e⁴ times the weight of x3.
    say: x2's weight is ${top}. So the context, in the last line, is almost x2's own value.
    claims:
      - {name: top, measure: weight, queries: 1, keys: 1, above: 0.98}

  - title: Looking is not mutual
    view: heads
    zoom: grid
    panels: [attention]
    focus: {query: 1, key: 0}
    point: {cells: [[0, 1], [1, 0]]}
    say: >-
      Here are all the weights, with a row for each query and a column for each key. Compare the two marked cells: x1 gives ${there} to x2,
      but x2 gives ${back} to x1.
    claims:
      - {name: there, measure: weight, queries: 0, keys: 1, above: 0.46}
      - {name: back, measure: weight, queries: 1, keys: 0, below: 0.001}

  - title: Smaller scores, more even weights
    focus: {query: 1, key: 1}
    point: {rows: 1}
    interventions: [{do: temperature, value: 1.732}]
    say: >-
      x2's marked weight on itself has fallen from 0.98 to ${soft}. We divided each score by a number called the [[temperature]]: √3, or 1.732, as is usual for keys of 3 numbers.
      Sharing the weight more evenly makes a model easier to train.
    claims:
      - {name: soft, measure: weight, queries: 1, keys: 1, above: 0.9, below: 0.92}

  - title: Your turn
    view: scores
    panels: [numbers, table, values]
    focus: {query: 0, key: 2}
    point: {panel: numbers}
    say: >-
      Look at x3's lit row of the inputs, at the top. Can you change it so that x1 looks mostly at x3? Press the letter e, go there with the arrows, and type
      other numbers. The dim table will then light up, with the new weights and no temperature.
    recap: Nothing here was learned. In a real model, training picks the three matrices.
