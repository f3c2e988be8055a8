title: What a word means here
about: >-
  Start here. A word such as "bank" means little until it has looked at its neighbours. See how it does that with two
  numbers and an arrow, and then watch a small model learn the same. You need only dot products.
model:
  kind: worked
  score: dot
  tokens: [bank]
  inputs: [[2, 1]]          # its query
  memory_tokens: [ducks, "on", the, bank]
  # In each row, the first two numbers are the word's key, and the last two its value.
  memory: [[3, 1, 3, 0], [1, 2, -1, 0.5], [-1, 1, 0, -1], [3, -1, 1.5, 1.5]]
  w_key: [[1, 0], [0, 1], [0, 0], [0, 0]]
  w_value: [[0, 0], [0, 0], [1, 0], [0, 1]]
variants:
  example 1: {}
  example 2:
    model:
      memory_tokens: [cash, in, the, bank]
      memory: [[3, 1, 0, 3], [1, 2, -1, 0.5], [-1, 1, 0, -1], [3, -1, 1.5, 1.5]]
  example 3:
    model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, heads: 1, d_model: 32, d_ff: 0, positions: none, norm: pre,
      dropout: 0.3}
    train: {steps: 300, optimizer: adamw, learning_rate: 0.01, weight_decay: 0.3, schedule: cosine, pace: 60}
    task:
      kind: text
      tokens: words
      valid: 0.05
      examples: [
        we saw ducks before the bank flooded, we left ducks when the bank flooded,
        we heard ducks when the bank flooded, then we saw ducks as the bank flooded,
        we saw frogs before the bank flooded, we left frogs when the bank flooded,
        we heard frogs when the bank flooded, then we saw frogs as the bank flooded,
        we saw clerks before the bank closed, we left clerks when the bank closed,
        we heard clerks when the bank closed, then we saw clerks as the bank closed,
        we saw robbers before the bank closed, we left robbers when the bank closed,
        we heard robbers when the bank closed, then we saw robbers as the bank closed,
        # With no clue there is a third ending, so that neither of the two can be had without looking.
        we saw before the bank moved, we left when the bank moved,
        we heard when the bank moved, then we saw as the bank moved]

lesson:
  - title: Which bank?
    view: heads
    picture: words
    panels: [attention]
    variant: example 1
    say: >-
      A bank can be a riverside or a place for money. In "ducks on the bank" you know which, because you looked at "ducks".
      [[Attention]] lets a computer do that. The number under each word is its [[weight]]: how much "bank" looks at it. Press n to go on.
    recap: Attention lets a word take what it needs from the other words.
    claims:
      - {measure: weight, keys: 0, above: 0.8}

  - title: It asks with a query, and they answer with keys
    view: scores
    picture: arrows
    panels: [keys]
    focus: {key: 0}
    keep_hidden: [weights]
    say: >-
      The arrow is the [[query]] of "bank": two numbers, (2, 1), for what it is looking for. Each dot is a word's [[key]]: two
      numbers for what kind of word it is. A key that lies far in the arrow's direction, as "ducks" does, is a good match.

  - title: How good is the match?
    focus: {key: 0}
    hide: [weights]
    keep_hidden: [softmax]
    ask:
      when: after
      question: >-
        The query is (2, 1), and the key of "ducks" is (3, 1). Their [[dot product]] is called the [[score]] of "ducks". What is it?
        Type the number, and press Enter.
      number: 7
      because: 2×3 + 1×1 = 7.
    say: Every word gets a score in the same way, even "bank" itself. "ducks" has the highest, so it is the best match.
    recap: A word asks with a query, and every word answers with a key. Their dot product is the score.

  - title: Scores become weights
    picture: table
    panels: [table]
    say: >-
      For "ducks", the products 2×3 and 1×1 add up to its score, 7. Raise e, about 2.718, to that power, so that nothing is negative: 1097. Divide by the
      total, 1300, and you have its weight, ${ducks}. These last two steps are called [[softmax]]. Before rounding, the weights sum to 1.
    recap: Softmax turns the scores into weights, which sum to 1.
    claims:
      - {name: ducks, measure: weight, keys: 0, above: 0.83, below: 0.85}

  - title: Each word has something to give
    picture: arrows
    panels: [values]
    value_axes: [water, money]
    keep_hidden: [weights, context]
    say: >-
      Besides its key, each word has a [[value]]: two more numbers, for what it means. These dots are the values. Here the first number stands for
      water and the second for money, so "ducks", at (3, 0), is all water.

  - title: It takes a blend of their values
    picture: arrows
    panels: [values]
    say: >-
      Multiply each value by its word's weight, and add them up. That blend is the [[context]], ◆. It lands near "ducks", which has most of the
      weight. So ◆ is what "bank" means in this sentence: nearly all water.
    recap: The word takes the sum of weight × value. That blend is its context.

  - title: Another sentence
    variant: example 2
    hide: [weights, context]
    ask:
      when: after
      question: >-
        Now it is "cash in the bank". "cash" has the same key that "ducks" had, but its value, (0, 3), is all money. Where will the context land? Press a letter.
      choices: [Near "cash", 'Toward water, as before', On "bank"]
      answer: 0
      why_not:
        - The weights are the same, but they now blend other values.
        - '"bank" gives itself only a small weight.'
      because: The same key wins the same weight.
    say: The context, ◆, was water before, and now it is money. Keys decide how much is taken, and values decide what.

  - title: Move the query yourself
    panels: [keys, values]
    focus: {query: 0}
    say: >-
      On the left are the keys, with their scores; on the right, the values, with their weights. Press ← → ↑ ↓ to move the arrow's tip, and watch ◆ follow. Can you make "bank" look at "in"? With a very
      short arrow, every word gets about the same weight.

  - title: A model picks its own numbers
    view: heads
    picture: words
    panels: [attention]
    variant: example 3
    input: we saw ducks when the bank
    target: flooded
    focus: {query: 6}
    say: >-
      A [[model]] is a program that makes its own queries, keys and values. This one reads from [[<sos>]], a mark for the start, to
      [bank], the word that looks, and must guess the next word, "flooded". Practice, called [[training]], has not begun, so where it looks is still random.

  - title: It learns from sentences
    step: end
    hide: [weights]
    point: {columns: [3, 7]}
    ask:
      step: 0
      question: >-
        Each of 300 steps of training shows it sentences, and nudges its numbers so that it guesses better. It is never told where to look.
        Which word will "bank" come to look at?
      choices: ['"the", its neighbour', All of them alike, '"ducks"']
      answer: 2
      why_not:
        - '"the" stands before every bank, so it tells nothing.'
        - An even blend would water down the one word that helps.
      because: Only that word tells that "flooded" comes next.
    say: It gives "ducks" a weight of ${clue}, in a sentence that it has never seen.
    recap: Nobody tells a model where to look. Training finds the queries, keys and values that help.
    claims:
      - {name: clue, measure: weight, queries: 6, keys: 3, above: 0.6}

  - title: From here to chatbots
    input: we saw robbers when the bank
    target: closed
    point: {columns: [3, 7]}
    say: >-
      To guess "closed", it finds "robbers", with ${clue}. This model is tiny, and trained on only nineteen sentences. Those behind chatbots do this same sum, with
      long lists of numbers, many times over for every word.
    claims:
      - {name: clue, measure: weight, queries: 6, keys: 3, above: 0.6}
