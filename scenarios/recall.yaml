title: Linear attention and recall
about: >-
  Without softmax, attention can fold what it has read into a few sums, in place of a cache. Give it a list to
  remember, and find out what that saving costs.
task: {kind: recall, symbols: 16, values: 8, pairs: [1, 16], questions: 1, valid_size: 1500}
model:
  kind: transformer
  encoder_layers: 0
  decoder_layers: 2
  heads: 1
  d_k: 4                    # a narrow head, so that the sums are few
  d_v: 8
  d_ff: 0
  norm: pre
  normalization: rms
  positions: none           # the order of the pairs does not matter
  bias: false
# At a higher rate, some seeds stay stuck near 30% right.
train: {steps: 4000, batch: 64, optimizer: adamw, learning_rate: 0.003, betas: [0.9, 0.98], weight_decay: 0.1, warmup: 50, schedule: cosine, pace: 500}
variants:
  softmax: {}
  linear: {model: {attention: linear}}
  linear-wide: {model: {attention: linear, d_k: 32, d_v: 16}}
probes:
  - c=4 a=3 f=1 k=5 f?
  - l=2 d=0 d?
  - h=0 b=4 g=3 e=2 j=0 a=5 i=1 b?

lesson:
  - title: A list, and a question
    step: end
    view: train
    panels: [answers]
    variant: softmax
    variants: [softmax]
    input: c=4 a=3 f=1 k=5 f?
    say: >-
      The model reads up to 16 pairs, such as f=1, and then a question, such as "f?". Each is one token. The question comes last, so any pair
      may be needed. With ordinary attention it gets ${exact} of unseen lists right.
    claims:
      - {measure: exact, above: 0.9}

  - title: The price of keeping everything
    view: generate
    panels: [answer, cache]
    input: &long h=0 b=4 n=6 e=2 j=7 a=5 p=1 c=3 l=0 g=6 o=2 d=4 k=7 m=1 f=5 i=3 e?
    position: 0
    say: >-
      It can look back at any pair, because its [[KV cache]] keeps a key and a value for every token: one ■ each. Here that is 19 tokens ×
      12 numbers in each layer. Twice the text would take twice the room.
    recap: Softmax attention keeps a key and a value for every token, so its cache grows with the text.

  - title: Attention without softmax
    view: scores
    panels: [table]
    variant: linear
    variants: [linear]
    input: c=4 a=3 f=1 k=5 f?
    focus: {layer: 0, query: 5, key: 3}
    say: >-
      This twin has [[linear attention]] (Katharopoulos and others, 2020). A function φ, "phi", makes each number of q and k positive. The
      score is φ(q)·φ(k), and a weight is a score divided by the total. There is no e^score.

  - title: Add first, ask later
    panels: [table, values]
    say: >-
      With no e^score in the way, the adding can come first. Multiply each φ(k) by its value, which makes a table of 4 × 8, and add the tables up. Add
      up the φ(k) too. A query gets the very same [[context]] from those sums alone.

  - title: What must it keep?
    view: generate
    panels: [answer, cache]
    position: 0
    ask:
      when: after
      question: For this list of 4 pairs, those sums, Σ, are 36 numbers in each layer. How many would they be for a list of 16?
      choices: ["36", "72", "144"]
      answer: 0
      why_not:
        - A new pair is added into the sums, and not kept beside them.
        - A sum takes no more room for having more terms.
      because: Each token is added into the same sums, and can then be dropped (□).
    say: That is a [[state]] of fixed size, as in an [[RNN]].
    recap: Linear attention folds every key and value into sums of fixed size, like an RNN's state.

  - title: Is it free?
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    variants: [softmax, linear]
    ask:
      step: 0
      question: >-
        The twins have the same size and the same training. The chart will show right answers by length: the pairs, plus the question.
        Where will "linear" fall behind?
      choices: [Nowhere, On long lists, On short lists]
      answer: 1
      why_not:
        - More and more pairs must share the same 36 numbers.
        - One pair has the sums to itself.
      because: The list grows, but the state does not.
    say: With 1 or 2 pairs it gets ${short} right. With 12 to 16 it gets ${long}, and softmax ${kept}.
    claims:
      - {name: short, measure: exact, length: {from: 2, to: 3}, above: 0.7}
      - {name: long, measure: exact, length: {from: 13, to: 17}, below: 0.8}
      - {name: kept, measure: exact, variant: softmax, length: {from: 13, to: 17}, above: 0.85}
      - {measure: exact, variant: softmax, minus: linear, length: {from: 13, to: 17}, above: 0.15}

  - title: The old bottleneck
    say: >-
      You have seen such a slope before: it is the [[bottleneck]] again. All the pairs must fit in a state of fixed size before the question is
      known, and they blur together. Softmax keeps them apart, and picks one afterwards.
    recap: A state of fixed size is the old bottleneck. The more there is to recall, the more it gets wrong.

  - title: A larger state
    variant: linear-wide
    variants: [softmax, linear, linear-wide]
    say: >-
      If size is the trouble, more room should help. "linear-wide" has wider keys and values, so its state is 15 times as large. With 12
      to 16 pairs it gets ${wide} right, where the narrow one got ${narrow}.
    claims:
      - {name: wide, measure: exact, length: {from: 13, to: 17}, above: 0.8}
      - {name: narrow, measure: exact, variant: linear, length: {from: 13, to: 17}, below: 0.8}
      - {measure: exact, minus: linear, length: {from: 13, to: 17}, above: 0.15}

  - title: What the room costs
    view: generate
    panels: [answer, cache]
    input: *long
    position: 0
    say: >-
      Its sums are 544 numbers in each layer. The softmax model kept 228 for this same list. So here the saving is gone. It would come back on
      a longer text, but that may hold more to recall, too.
    recap: A larger state recalls more, and saves less.

  - title: Where it stops
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    say: >-
      Our states are tiny, and random pairs are hard to sum up. A state may also have room that training fails to use.
      Arora and others (2024) find the same trade in language models, and mix linear attention with a [[sliding window]].
