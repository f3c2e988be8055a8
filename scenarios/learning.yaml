title: How a model learns
about: >-
  Nobody picks a model's numbers. Take one step of training apart: the loss, the gradient, and the update that moves an
  embedding, a score and a weight.
task:
  kind: text
  tokens: words
  valid: 0
  examples: [the river bank flooded, the city bank closed]
model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, heads: 1, d_model: 6, d_ff: 0, positions: none, norm: none,
  scale_embeddings: false, bias: false}
# Plain steps on one sentence at a time, so that an update is the gradient on screen × 0.5.
train: {steps: 400, batch: 1, shuffle: false, optimizer: sgd, learning_rate: 0.5, clip: 0, eval_every: 8, pace: 100}
variants:
  rate 0.5: {}
  rate 0.005: {train: {learning_rate: 0.005}}

lesson:
  - title: A model that guesses
    step: 0
    view: flow
    picture: numbers
    panels: [phase]
    phase: output
    variant: rate 0.5
    variants: [rate 0.5]
    input: ""
    target: the river bank flooded
    position: 3
    focus: {query: 3, key: 2}
    say: >-
      This model must guess each next word, or [[token]], of "the river bank flooded", and then [[<eos>]], the end. A line has the right word, the probability p that a last [[softmax]] gave it, and the
      favourites (<pad> and <unk> are spare marks). Its numbers, the [[parameters]], are random, so every p is low.
    claims:
      - {measure: loss, above: 1.5}

  - title: One number for how wrong it is
    phase: loss
    say: >-
      Each word costs −ln p, where ln undoes raising e to a power. That is 0 where p is 1, 0.69 where p is a half, and 2.3 where it is a tenth. The mean of these costs is the [[loss]].
      Training has one aim, which is to make it smaller.
    recap: The loss is the mean of −ln p, where p is the probability that the right word got.

  - title: Which way is down?
    step: 20
    picture: vector
    phase: backward
    say: >-
      We join it 20 rounds of practice later. The top line is the [[embedding]] of "river": six parameters. Under each is its [[gradient]]: how fast the loss rises if that number rises.
      A gradient of 0.10 means that adding 0.01 to the number adds about 0.001 to the loss.
    recap: A number's gradient says how fast the loss rises as that number rises.

  - title: Up or down?
    ask:
      when: after
      question: Find a number whose gradient is negative. To make the loss smaller, what should happen to that number?
      choices: [It should rise, It should fall, It should stay]
      answer: 0
      why_not:
        - A negative gradient says that the loss falls as the number rises.
        - Only a gradient of 0 says that.
      because: The loss falls as that number rises.
    say: So each number moves against its gradient. One pass back through the model finds them all.

  - title: One update
    phase: update
    ask:
      when: after
      question: >-
        The rule is: new = old − 0.5 × gradient. That 0.5 is the [[learning rate]]. If a number is 0.30 and its gradient is −0.20, what does
        it become?
      number: 0.4
      tolerance: 0.001
      because: 0.30 − 0.5 × (−0.20) = 0.40.
    say: The third line is the real embedding after the update. Check any column. Every other parameter has moved by the same rule.
    recap: An update moves every parameter a little way against its gradient.

  - title: The score follows
    say: >-
      Now read the lower table. A [[score]] is no parameter: it is made from embeddings and matrices. They have moved, so the score of "bank" on "river"
      has too, and its [[weight]] with it. The last line shows the point of it all: the loss has fallen.
    recap: Scores and weights are not trained. They follow from the parameters that are.

  - title: Again and again
    step: end
    view: train
    panels: [curves]
    log_axis: false
    ask:
      step: 0
      question: >-
        We take 400 such [[steps]], by turns on "the river bank flooded" and "the city bank closed". Will the loss reach 0?
      choices: ["Yes", "No, it stops a little above", "No, it hardly moves"]
      answer: 1
      why_not:
        - After "the", nothing tells whether "river" or "city" comes.
        - Each step lowers it, and the steps add up.
      because: After "the", nothing tells whether "river" or "city" comes.
    say: The dots, here the loss on both sentences, end at ${left}. That one guess costs 0.69 at best, which is 0.14 over five words.
    claims:
      - {name: left, measure: loss, above: 0.138, below: 0.25}

  - title: The guesses again
    view: flow
    picture: numbers
    panels: [phase]
    phase: output
    say: >-
      After "the" it is torn between "river" and "city", as it should be. After "bank" it gives "flooded" ${sure}, which it can only do by looking back.
      No step told it to look. Looking lowered the loss, so the gradients led there.
    claims:
      - {name: sure, measure: probability, above: 0.9}

  - title: Smaller steps
    view: compare
    panels: [curves]
    variants: [rate 0.5, rate 0.005]
    ask:
      step: 0
      question: A twin starts from the same numbers, with a learning rate a hundred times smaller. Where will its loss be after 400 steps?
      choices: [Lower, The same, Far higher]
      answer: 2
      why_not:
        - It is more careful, but it has gone only as far as four of the large steps.
        - It would need about a hundred times the steps.
      because: It has gone only as far as four of the large steps.
    say: It is at ${slow}. Too large a rate fails too, since a gradient holds only nearby.
    claims:
      - {name: slow, measure: loss, variant: rate 0.005, above: 1.5}

  - title: Where it stops
    say: >-
      Larger models average the gradient over a [[batch]] of texts, and most use a rule called Adam, which sizes each number's step by its recent gradients.
      And this one has only learned two sentences by heart. The real test is text that it has never seen.
