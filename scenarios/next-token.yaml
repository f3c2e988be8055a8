title: The next token
about: >-
  A language model only ever gives probabilities for the next token. Choosing one is a separate job. Take the likeliest,
  or draw by chance, and turn the temperature up and down.
task:
  kind: text
  tokens: words
  block: 8
  valid: 0.15
  examples:
    - >-
      the dog runs to the gate. the cat sleeps in the sun. the cat eats the fish. the cat sleeps on the mat. the dog watches the
      gate. the cat sleeps on the mat. the dog watches the gate. a mouse eats the cheese. the cat hides in the box. the cat
      watches the bird. the cat eats the cheese. a bird sings in the tree. the cat watches the bird. the cat sleeps on the bed.
      the cat sleeps on the mat. the dog eats the bone. the cat eats the fish. a bird eats the seed. the cat hides in the box. a
      mouse hides in the wall. the dog watches the gate. the cat hides in the box. the dog eats the bone. a bird sings in the
      tree. the cat sleeps on the bed. the cat sleeps on the mat. the cat sleeps on the mat. the cat sleeps in the sun. the cat
      eats the fish. the cat sleeps on the mat. the cat sleeps on the bed. the cat watches the bird. the dog eats the bone. the
      cat eats the fish. a mouse eats the cheese. the dog runs to the gate. the cat sleeps on the mat. the cat sleeps on the
      mat. the cat eats the cheese. the dog runs to the park. the cat sleeps on the mat. the cat eats the fish. the cat sleeps
      on the mat. a mouse eats the cheese. the cat watches the rain. the dog runs to the park. the dog eats the bone. a bird
      sings in the tree. the cat sleeps on the mat. the cat eats the fish. the cat eats the fish. the dog sleeps in the sun. the
      dog runs to the gate. a bird sings in the tree. the cat eats the fish. the cat sleeps on the mat. the cat sleeps on the
      mat. the cat watches the bird. the cat sleeps on the bed. the cat sleeps in the sun. the dog eats the bone. the cat sleeps
      on the mat. the cat sleeps in the sun. a mouse hides in the wall. the cat watches the rain. the cat eats the cheese. the
      dog sleeps in the sun. the cat watches the bird. a bird sings in the rain. the cat sleeps on the bed. the cat watches the
      rain. the dog eats the bone. the cat sleeps on the mat. the cat sleeps on the mat. the cat eats the fish. the cat sleeps
      on the mat. the cat watches the bird. the dog runs to the gate. a bird sings in the tree. the cat eats the cheese. the dog
      sleeps in the sun. the dog runs to the gate. a bird sings in the tree. the cat sleeps in the sun. the cat sleeps on the
      mat. the cat eats the fish. the cat sleeps on the mat. a mouse eats the cheese. the cat sleeps on the mat. a bird eats the
      seed. the dog eats the bone. a bird eats the seed. the cat eats the fish. the cat hides in the box. a bird sings in the
      tree. a bird sings in the tree. a bird sings in the rain. the cat sleeps on the mat. the dog runs to the park. the cat
      eats the cheese. a bird sings in the tree. a bird eats the seed. a mouse eats the cheese. a bird sings in the rain. the
      dog sleeps in the sun. the cat sleeps on the bed. the cat sleeps on the bed. the cat hides in the box. the cat sleeps in
      the sun. a mouse hides in the wall. a bird sings in the rain. the cat sleeps on the mat. a mouse hides in the wall. the
      cat sleeps on the mat. the dog runs to the gate. the dog runs to the park. the cat watches the bird. the dog runs to the
      gate. a mouse hides in the wall. the cat eats the fish. the cat sleeps on the mat. the cat hides in the box. the dog runs
      to the gate. the cat sleeps on the bed.
model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, d_model: 32, d_ff: 64, heads: 2, norm: pre, positions: alibi, dropout: 0.1}
train: {steps: 800, batch: 64, optimizer: adamw, learning_rate: 0.005, weight_decay: 0.3, warmup: 20, schedule: cosine, pace: 160}
generate: {max_tokens: 33}
probes: [the cat, the dog, a bird]

lesson:
  - title: A model of text
    step: 0
    view: generate
    panels: [next_token]
    input: the cat
    generate: {temperature: 0}
    position: 0
    say: >-
      A [[language model]] reads some text, and gives every [[token]] a probability of coming next. This one has read "the cat". It is not
      trained yet, so its best guess gets only ${top}.
    claims:
      - {name: top, measure: top_probability, below: 0.3}

  - title: After training
    step: end
    say: >-
      It learns from short sentences about animals. After "the cat", "sleeps" now leads with ${top}. Over unseen text it is, on average, as
      unsure as a choice among ${perplexity} words. That figure is its [[perplexity]].
    recap: A language model gives only probabilities for the next token. Choosing one is a separate job.
    claims:
      - {name: top, measure: top_probability, above: 0.35, below: 0.75}
      - {measure: perplexity, below: 2.5}

  - title: Choose, add, and ask again
    panels: [answer, next_token, attention]
    generate: {temperature: 0, max_tokens: 5}
    position: 3
    say: >-
      To write, we choose a token, add it to the text, and ask again. Taking the likeliest each time is called [[greedy]]. Press ← and → to
      see each choice. To choose for yourself, press ↓ and then Enter.

  - title: Let it run on
    panels: [answer, next_token]
    generate: {temperature: 0}
    position: 28
    ask:
      when: after
      question: It learned from 18 different sentences. Why does it write only one?
      choices: [It forgot the rest, The top bar always wins, Too few steps]
      answer: 1
      why_not:
        - The bars show that it still knows "eats" and "watches".
        - With more training, "sleeps" would still be the likeliest.
      because: '"sleeps" has ${top}, but is taken every time.'
    say: The same words lead to the same choice, so greedy goes round in a loop.
    recap: Greedy always takes the likeliest token, and easily falls into a loop.
    claims:
      - {name: top, measure: top_probability, above: 0.35, below: 0.75}
      - {measure: answer_probability, above: 0.00001}

  - title: Draw by chance
    generate: {temperature: 1}
    position: 0
    say: >-
      [[Sampling]] draws each token at random, by its probability. So "sleeps" comes up about ${top} of the time, and the others get their
      turn. ● marks the one drawn. Press Shift+A a few times for other draws.
    recap: Sampling draws each token by its probability, so the text varies.
    claims:
      - {name: top, measure: top_probability, above: 0.35, below: 0.75}

  - title: Turn it down
    generate: {temperature: 0.3}
    say: >-
      The bars are the [[softmax]] of a score for each token. We can first divide the scores by a [[temperature]]. At 0.3 their gaps grow,
      and on the right "sleeps" has ${cold}. Near 0, sampling is greedy.
    claims:
      - {name: cold, measure: top_probability, above: 0.75}

  - title: And the other way?
    ask:
      when: after
      question: Next the temperature goes up to 3. What will the right-hand bars do?
      choices: [Even out, Grow further apart, Swap their order]
      answer: 0
      why_not:
        - That is what dividing by a small number did. Dividing by 3 shrinks the gaps.
        - The highest score, divided by 3, is still the highest.
      because: Dividing by 3 brings the scores closer together.
    say: Press n to see it. The bars on the left will stay as they are. They are the model's own.

  - title: Turn it up
    generate: {temperature: 3}
    say: >-
      At 3, "sleeps" falls to ${hot}. Words that do not fit now get drawn, and the text falls apart. The keys "(" and ")" lower and
      raise the temperature. Where does the text stop making sense?
    recap: A low temperature favours the likeliest tokens. A high one evens the chances out.
    claims:
      - {name: hot, measure: top_probability, below: 0.3}
      - {measure: answer_probability, below: 1e-25}

  - title: Cut off the tail
    generate: {temperature: 3, top_k: 4}
    say: >-
      Each bad word has a small chance, but there are many. [[Top-k]] keeps only the k likeliest, here 4 (Fan et al., 2018). The rest are
      "out". But it keeps 4 even where just one word fits, so mistakes remain. Shift+T changes k.
    claims:
      - {measure: top_probability, above: 0.26, below: 0.5}

  - title: A cut that adapts
    generate: {temperature: 1, top_p: 0.9}
    ask:
      when: after
      question: >-
        Back at temperature 1, [[top-p]] keeps words from the top until they add up to p, here 90%. How many will it keep where one word
        has 99%?
      choices: [As many as here, All of them, Just one]
      answer: 2
      why_not:
        - That is top-k. Top-p counts probability, not words.
        - It stops as soon as it has 90%.
      because: That word reaches 90% alone.
    say: It keeps more words where the model is less sure (Holtzman et al., 2020). Press → to see. Shift+N changes p.

  - title: Where it stops
    generate: {temperature: 1}
    say: >-
      All of this was one model. Only the way of choosing changed. It knows about 30 words, and reads just the last 8 tokens. A chatbot is
      vastly larger, and trained further, but it too writes by choosing from such bars.
