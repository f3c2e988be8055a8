title: A whole sentence
about: >-
  Follow "big cats eat fish" from its words to its blends, with every number in sight. See what each of the three matrices is
  for, and what attention cannot know.
model:
  kind: worked
  score: scaled_dot
  tokens: [big, cats, eat, fish]
  # The columns stand for: a thing, an action, a quality, to do with food.
  inputs: [[0, 0, 2, 0], [2, 0, 0, 0], [0, 2, 0, 1], [1, 0, 0, 2]]
  w_query: [[0, 1, 1, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
  w_key: [[2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 2]]
  # These columns stand for: an animal, large, a meal.
  w_value: [[1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 1]]
variants:
  big cats: {}
  big fish:
    model:
      tokens: [big, fish, eat, cats]
      inputs: [[0, 0, 2, 0], [1, 0, 0, 2], [0, 2, 0, 1], [2, 0, 0, 0]]

lesson:
  - title: A word is looked up
    view: flow
    picture: numbers
    panels: [phase]
    phase: query
    variant: big cats
    focus: {query: 1, key: 0, vector: query, dimension: 2}
    point: {boxes: [input]}
    say: >-
      A model has a table with a row of numbers for each word that it knows: the word's [[embedding]]. Here are the rows for "big cats eat fish".
      We made the four columns mean: thing, action, quality, food. So "cats" is all thing.
    recap: Each word starts as its embedding, a row of numbers from a table.

  - title: What is "cats" looking for?
    hide: [formula]
    ask:
      when: after
      question: >-
        The [[matrix]] w_query, or W_Q, turns what a word is into what it looks for. Take the [[dot product]] of the shaded row and the
        shaded column. How strongly does "cats" look for a quality?
      number: 2
      because: 2×1 + 0×0 + 0×0 + 0×0 = 2.
    say: The top row of W_Q says "a thing looks for an action and a quality". So the [[query]] of "cats" is [0 2 2 0].

  - title: What is "big" found by?
    focus: {query: 1, key: 0, vector: key, dimension: 2}
    say: >-
      The matrix w_key, or W_K, turns the same embeddings into [[keys]]. The key of "big" is [0 0 4 0]: "I am a quality". One matrix could not make both queries and keys,
      since what a word looks for often differs from what it is.

  - title: What does "big" hand over?
    focus: {query: 1, key: 0, vector: value, dimension: 1}
    say: >-
      w_value, or W_V, makes the [[values]]. Their three columns mean: an animal, large, a meal. "big" is found as a quality, but what it hands over is
      "large". Every word goes through the same three matrices.
    recap: W_Q makes what a word looks for, W_K what it is found by, and W_V what it hands over.

  - title: Which word answers?
    view: scores
    panels: [table]
    focus: {query: 1, key: 3}
    hide: [weights]
    keep_hidden: [softmax]
    ask:
      when: after
      question: '"cats" asks with [0 2 2 0], at the top. Which key will match it best?'
      choices: ['"cats"', '"eat"', '"big"']
      answer: 2
      why_not:
        - Its key says "a thing", and the query has 0 there.
        - That gives 2×2 = 4, and another key gives 8.
      because: 2×4 = 8, in the column q·k.
    say: Keys of many numbers give large sums. So each is divided by the root of the keys' width, √4 = 2, to make the [[score]]. That is [[scaling]].

  - title: Scores become weights
    focus: {query: 1, key: 0}
    say: >-
      [[Softmax]] does the rest, as before: raise e to each score, and divide by the total. "cats" gives "big" a [[weight]] of ${big}, and
      "eat" most of what is left.
    claims:
      - {name: big, measure: weight, queries: 1, keys: 0, above: 0.85, below: 0.86}

  - title: Every word at once
    view: flow
    picture: numbers
    panels: [phase]
    phase: scores
    keep_hidden: [context]
    focus: {query: 1, key: 0}
    say: >-
      Stack the four queries as the rows of Q, and stand the keys up as the columns of Kᵀ. One product of matrices then gives all 16 scores.
      The lit row and column make the 4 that you have met.

  - title: Cats that are large
    phase: context
    hide: [context]
    ask:
      when: after
      question: >-
        The weights now blend the values, V, whose second column is "large". Only "big" has any: 2, with a weight of 0.85. How much "large" will the
        [[context]] of "cats" hold?
      number: 1.7
      tolerance: 0.02
      because: 0.85×2 = 1.7.
    say: The embedding of "cats" is the same in every sentence. Its context now says that these cats are large.
    recap: An embedding is the same in every sentence. A context depends on the other words.

  - title: The famous formula
    say: >-
      So there are two products, with a softmax along each row in between. That is the line at the top, softmax(Q Kᵀ ÷ √4) V. It is how
      papers write all that you have just done, and it gives a context to every word.
    recap: "softmax(Q Kᵀ / √d) V is the same sum, for every word at once."

  - title: Read the grid
    view: heads
    zoom: grid
    panels: [attention]
    focus: {query: 2, key: 1}
    point: {rows: 2}
    say: >-
      Each row is one word's weights. "eat" looks for things, so it takes ${cats} of "cats" and ${fish} of "fish". But can it tell which of them
      does the eating?
    claims:
      - {name: cats, measure: weight, queries: 2, keys: 1, above: 0.48, below: 0.49}
      - {name: fish, measure: weight, queries: 2, keys: 3, above: 0.48, below: 0.49}

  - title: Big fish eat cats
    variant: big fish
    focus: {query: 2, key: 3}
    point: {rows: 2}
    hide: [weights]
    ask:
      when: after
      question: We swap two words, and the sentence means something else. How much weight does "eat" give to "cats" now?
      choices: [More than before, The same as before, Less than before]
      answer: 1
      why_not:
        - Its query and that key come from the embeddings alone.
        - Nothing in a score says where a word stands.
      because: Nothing in a score says where a word stands.
    say: It is still ${cats}. By itself, attention cannot see order. So a real model adds each word's [[position]] to its embedding.
    recap: Attention by itself cannot see the order of the words.
    claims:
      - {name: cats, measure: weight, queries: 2, keys: 3, above: 0.48, below: 0.49}

  - title: Where it stops
    say: >-
      We chose these numbers so that each column has a name. In a real model nobody chooses them, there are hundreds of columns, and few have
      names. The next lesson shows how they are found.
