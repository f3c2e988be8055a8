title: Fine-tuning a real model
about: >-
  Teach DistilGPT-2 to write the weather forecast, by training a few of its numbers. Watch its writing change, see which
  heads move, and find what it gets worse at.
task:
  kind: text
  valid: 0.2
  examples:
    - Today will be cold and wet, with rain in the north.
    - Tomorrow will be warm and dry, with sun in the south.
    - The morning will be grey and damp, with fog in the east.
    - The evening will be cool and clear, with frost in the hills.
    - Monday will be mild and windy, with showers in the west.
    - Tuesday will be hot and humid, with storms in the south.
    - The night will be cold and still, with snow in the north.
    - The weekend will be bright and breezy, with sun in the east.
    - Friday will be dull and mild, with drizzle in the hills.
    - The afternoon will be warm and cloudy, with rain in the west.
    - Sunday will be icy and raw, with sleet in the east.
    - The week will be dry and calm, with mist in the south.
    - Thursday will be wet and windy, with gales in the north.
    - Saturday will be fine and warm, with cloud in the west.
    - The day will be cool and fresh, with hail in the hills.
model:
  kind: pretrained
  from: "hf:distilbert/distilgpt2"
  lora: {rank: 8, alpha: 16}
train: {steps: 20, batch: 4, learning_rate: 0.002, eval_every: 2, pace: 0}
probes: [The meeting, My brother, The concert will be loud and]

lesson:
  - title: Before fine-tuning
    step: 0
    view: generate
    panels: [answer, next_token]
    input: The meeting
    position: 0
    say: >-
      DistilGPT-2 is a smaller GPT-2, and goes on with any text as a web page might. We will show it twelve lines such as "Today will be cold and wet, with rain in the
      north." More training of a trained model is [[fine-tuning]].

  - title: Few numbers change
    view: flow
    picture: adapter
    panels: [phase]
    say: >-
      Each matrix W of attention stays frozen. Beside it we train two thin ones, A and B, and the layer uses W + BA. This is [[LoRA]]: ${trained} numbers are trained,
      of ${parameters}. B starts at 0, so step 0 is the model as it was.
    recap: LoRA freezes a model, and trains two thin matrices beside each large one.
    claims:
      - {name: trained, measure: trained_parameters, below: 300000}
      - {measure: parameters, above: 80000000}

  - title: It learns
    step: end
    view: train
    panels: [curves, answers]
    say: >-
      The [[loss]] falls to ${loss} on three forecasts that it never trains on. Press Home and then Space to watch again, or , to go back a step.
    claims:
      - {measure: loss, below: 3}

  - title: The writing changes
    view: generate
    panels: [answer, next_token]
    target: " will be"
    say: >-
      No line began with "The meeting". Yet it now gives "will" ${will}, and makes a forecast of it. Press / to try a beginning of your own.
    recap: A few examples change how a model writes, also on inputs that they never showed.
    claims:
      - {name: will, measure: probability, above: 0.5}

  - title: What moved inside
    view: heads
    zoom: heads
    cells: change
    panels: [overview]
    input: Monday will be cold and wet, with rain in the
    say: >-
      Each cell is one head: the share of its weight that has moved since step 0, on this text. Enter opens a head, with orange where it now looks more, and blue where less.

  - title: Something that it knew
    step: 0
    view: generate
    cells: weights
    panels: [next_token]
    input: She poured herself a cup of
    target: " coffee"
    say: Back at step 0, the model knows what goes into a cup. It gives "coffee" ${before}.
    claims:
      - {name: before, measure: probability, above: 0.15}

  - title: What does it cost?
    step: end
    ask:
      step: 0
      question: No line of ours speaks of cups, and W is frozen. After training, what will "coffee" get?
      choices: [Much less, Just the same, More]
      answer: 0
      why_not:
        - W is the same, but every text goes through W + BA.
        - Nothing in training asked for that.
      because: The change applies to every text.
    say: It gets ${after}. Nothing in the loss asked the model to keep what it knew. Take the adapter off, and all of it is back.
    recap: Fine-tuning makes a model worse at other things, so test those too.
    claims:
      - {name: after, measure: probability, below: 0.07}
