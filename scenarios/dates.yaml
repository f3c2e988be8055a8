title: Learning to rewrite dates
about: >-
  A small model learns to rewrite dates as year-month-day. Nobody tells it where to look, yet you can watch it find out.
  The lesson also shows you round the program.
task: {kind: dates}
model: {kind: rnn}          # the defaults: a GRU, the additive score, Bahdanau's wiring
train: {steps: 400, learning_rate: 0.01, schedule: cosine}
probes:                     # inputs that the screen follows; they are never trained on
  - September 20, 2025
  - 18 Jun 2025
  - 1969/07/21
  - 11-23-1989

lesson:
  - title: A model that knows nothing
    step: 0
    view: train
    panels: [answers]
    input: September 20, 2025
    say: >-
      This [[model]] must turn "September 20, 2025" into 2025-09-20, one [[token]] at a time. A token is a piece of text: here, a character. It starts from random numbers, so it
      writes nonsense. The right answers are in brackets. Press n for the next slide, and p to go back.
    claims:
      - {measure: exact, below: 0.01}

  - title: It needs to know where to look
    picture: words
    panels: [attention]
    focus: {query: 6, key: top}
    keep_hidden: [answer_key]
    say: >-
      Each digit depends on a different part of the date. So, to write one, the model gives every character a [[weight]], and takes that much
      of it. That is [[attention]]. So far the weights are all about the same. (␣ is a space, and [[<eos>]] marks the end.)
    recap: For each character that it writes, attention gives every input character a weight.
    claims:
      - {measure: top_weight, below: 0.15}

  - title: Learning starts
    step: 80
    panels: [curves]
    log_axis: false
    say: >-
      Each [[step]] of [[training]] shows the model 32 dates, and nudges it toward the right answers. The blue curve (train) is its [[loss]], or how
      wrong it is, and it falls. The orange dots (valid) are the loss on dates that it never trains on. The dashed line marks this step.
    claims:
      - {measure: loss, below: 1.0}

  - title: After 400 steps
    step: end
    picture: words
    panels: [attention]
    hide: [weights]
    keep_hidden: [answer_key]
    ask:
      step: 80
      question: It will train for 400 steps. Where will it then look while it writes the 9 of the month? Press a letter.
      choices: [Everywhere alike, At "2025", At "September"]
      answer: 2
      why_not:
        - An even blend would be the same for every digit.
        - The year says nothing about the month.
      because: Only that word tells the month.
    say: The letters of "September" get ${month} of the weight, counting tiny ones that are not printed. Press ← and → to see where it looks for the other digits.
    claims:
      - {name: month, measure: weight, queries: 6, keys: {from: 0, to: 8}, above: 0.5}

  - title: Nobody told it where to look
    say: >-
      Dots (•) mark the [[right place]] to look: for the 9, the letters of the month. The model never sees the dots, yet its weight
      lands on them. Over many new dates, the dots get ${alignment} of the weight.
    recap: Nobody tells the model where to look. It learns that from right answers alone.
    claims:
      - {measure: alignment, above: 0.85}
      - {measure: exact, above: 0.97}

  - title: A row of weights for each character
    picture: grid
    point: {rows: 6}
    keep_hidden: [answer_key]
    say: >-
      The lit row is what you just saw: the weights for writing the 9. This [[grid]] has a row for each character written, and a column
      for each one looked at. Every row sums to 1. Press ] for other dates, or Home and then Space to watch it learn again.

  - title: One half reads
    point: {boxes: [input, encoder]}
    view: flow
    picture: map
    phase: encode
    panels: [map]
    focus: {query: 6, key: top}
    keep_hidden: [weights]
    say: >-
      Look at the bottom two rows. The [[encoder]] reads the date in both directions (¶ is its <eos>), and turns each character into a list of
      numbers, h, which also tells of its neighbours. The model's other half, the [[decoder]], comes next: it writes, from lists called s.

  - title: The other half writes, and asks
    phase: query
    point: {boxes: [output, decoder, query]}
    keep_hidden: [weights]
    say: >-
      The lit s is the [[decoder]]'s note of how far it has got: it has written 2025-0. To find the next digit, it sends that s down as the [[query]].
      It has one s to start with, and makes a new one for each character that it writes.

  - title: Every character answers
    phase: softmax
    point: {boxes: [query, attention, encoder, input]}
    say: >-
      The lit [[softmax]] makes the weights, which are the upright lines below it: the thicker a line, the more weight its h has. It makes them from
      scores: every h acts as a [[key]], and gets a [[score]] for how well it matches the query.

  - title: The blend goes back up
    phase: context
    point: {boxes: [output, decoder, context, attention, encoder, input]}
    say: >-
      The lit [[context]] is the sum of weight × h, so each h is a [[value]] too. The context goes up into a new s, from which the decoder writes the 9.
    recap: The decoder asks with a query, and gets back a context, which is the weighted blend of the input.

  - title: Does looking matter?
    view: train
    panels: [answers]
    interventions: [{do: mute}]
    ask:
      step: end
      question: >-
        It gets these dates right. Now we [[mute]] attention: we switch it off, so that the context is all zeros. How many dates stay right?
      choices: [Few or none, About half, Nearly all]
      answer: 0
      why_not:
        - Every date needs its digits, and they all came that way.
        - It has learned to fetch the digits, not to remember them.
      because: The digits reach the decoder through the context.
    say: ${muted} of unseen dates are right. Weights show where a model looks; only a change like this shows that it matters.
    recap: Weights show where a model looks. Switching attention off shows whether that matters.
    claims:
      - {name: muted, measure: exact, below: 0.05}

  - title: Where it stops
    panels: [answers]
    input: October 12, 1492
    target: 1492-10-12
    position: 1
    say: >-
      Attention is on again, but the first date is wrong. The model trained only on the years 1950 to 2049, so it has never written a year that starts with 14.
      Press / to type a date of your own. The digits 1 to 7 open the program's other views, and ? gives help.
    recap: Knowing where to look is not knowing everything.
    claims:
      - {measure: probability, below: 0.3}
