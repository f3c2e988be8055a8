title: What a word means here
about: >-
  Start here. A word such as "bank" means little until it has looked at its neighbours. See how it does that with two
  numbers and an arrow, and then watch a small model learn the same. You need only dot products.
model:
  kind: worked
  score: dot
  tokens: [bank]
  inputs: [[1, 1]]          # its query
  memory_tokens: [ducks, "on", the, bank]
  # In each row, the first two numbers are the word's key, and the last two its value.
  memory: [[2, 1, 3, 0], [-2, 1, -1, 0.5], [-1, -1, 0, -1], [2, -1, 1.5, 1.5]]
  w_key: [[1, 0], [0, 1], [0, 0], [0, 0]]
  w_value: [[0, 0], [0, 0], [1, 0], [0, 1]]
variants:
  ducks: {}
  cash:
    model:
      memory_tokens: [cash, in, the, bank]
      memory: [[2, 1, 0, 3], [-2, 1, -1, 0.5], [-1, -1, 0, -1], [2, -1, 1.5, 1.5]]
  learning:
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
    variant: ducks
    say: >-
      A bank can be a riverside or a place for money. In "ducks on the bank" you know which, because you looked at "ducks".
      [[Attention]] lets a computer do that. Under each word is its share of the look. Press n to go on.
    recap: Attention lets a word take what it needs from the other words.
    claims:
      - {measure: weight, keys: 0, above: 0.8}

  - title: It asks with a query, and they answer with keys
    view: scores
    picture: arrows
    panels: [keys]
    keep_hidden: [weights]
    say: >-
      The arrow is the [[query]] of "bank": two numbers, (1, 1), for what it is looking for. Each dot is a word's [[key]]: two
      numbers for what kind of word it is. A key that lies far in the arrow's direction is a good match.

  - title: How good is the match?
    focus: {key: 0}
    hide: [weights]
    ask:
      when: after
      question: >-
        The query is (1, 1), and the key of "ducks" is (2, 1). Their [[dot product]] is called the [[score]] of "ducks". What is it?
        Type the number, and press Enter.
      number: 3
      because: 1×2 + 1×1 = 3.
    say: In the same way "on" scores −1, "the" scores −2, and "bank" itself scores 1. So "ducks" is the best match.
    recap: A word asks with a query, and every word answers with a key. Their dot product is the score.

  - title: Scores become shares
    view: heads
    picture: words
    panels: [attention]
    say: >-
      Raise e (about 2.718) to each score (3, −1, −2, 1): that gives 20.1, 0.4, 0.1 and 2.7. Divide each by their total, 23.3, and they sum
      to 1. This is [[softmax]]. The shares are called [[weights]], and "ducks" gets ${ducks}.
    recap: Softmax turns the scores into weights, which sum to 1.
    claims:
      - {name: ducks, measure: weight, keys: 0, above: 0.85, below: 0.87}

  - title: It takes a blend of their values
    view: scores
    picture: arrows
    panels: [values]
    say: >-
      Each word also has a [[value]]: two numbers that it hands over, (3, 0) for "ducks". Each is a dot, beside its weight. Further right means
      water; higher up, money. Add up weight × value: that is the [[context]], ◆. It is what "bank" means here: mostly water.
    recap: The word takes the sum of weight × value. That blend is its context.

  - title: Another sentence
    variant: cash
    hide: [weights, context]
    ask:
      when: after
      question: >-
        Now it is "cash in the bank". "cash" is a clue too, so it has the key that "ducks" had, but its value is up, at money. Where will the context land?
      choices: [Near "cash", Where it was before, On "bank"]
      answer: 0
      why_not:
        - The weights are the same, but they now blend other values.
        - '"bank" gives itself only a small weight.'
      because: The same key wins the same weight.
    say: One word, "bank", now has two meanings. Keys decide how much is taken, and values decide what.

  - title: Move the query yourself
    panels: [keys, values]
    say: >-
      On the left, each named dot is a key. Press ← → ↑ ↓ to move the arrow's tip, and watch ◆ follow on the right. Can you make "bank" listen to "in"? What happens to the
      weights when the arrow is very short?

  - title: Nobody types these numbers
    view: heads
    picture: words
    panels: [attention]
    variant: learning
    input: we saw ducks when the bank
    target: flooded
    focus: {query: 6}
    say: >-
      A [[model]] is a program that makes its own queries, keys and values. This one must guess the word after "bank": "flooded" or
      "closed". It cannot peek at it. It starts from random numbers, so its weights mean nothing. ([[<sos>]] marks the start.)

  - title: It learns from sentences
    step: end
    hide: [weights]
    point: {columns: 3}
    ask:
      step: 0
      question: >-
        [[Training]] shows it sentences, and nudges its numbers toward the right next word, 300 times. It is never told where to look.
        Which word will "bank" come to look at?
      choices: ['"the", its neighbour', All of them alike, '"ducks"']
      answer: 2
      why_not:
        - '"the" stands before every bank, so it tells nothing.'
        - An even blend would water down the one word that helps.
      because: Only that word tells which bank it is.
    say: It gives "ducks" a weight of ${clue}, in a sentence that it has never seen.
    recap: Nobody tells a model where to look. Training finds the queries, keys and values that help.
    claims:
      - {name: clue, measure: weight, queries: 6, keys: 3, above: 0.6}

  - title: Where it stops
    input: we saw robbers when the bank
    target: closed
    point: {columns: 3}
    say: >-
      Here it finds "robbers", with ${clue}. But it knows only twenty sentences. Large language models do this same sum, with
      long lists of numbers, many times over for every word.
    claims:
      - {name: clue, measure: weight, queries: 6, keys: 3, above: 0.6}
