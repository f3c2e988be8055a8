title: Dates, with Bahdanau attention
about: >-
  Start here. A small RNN learns to rewrite dates as year-month-day. Nobody tells it where to look, yet an
  alignment grows out of noise. The lesson also teaches the keys.
task: {kind: dates}
model: {kind: rnn}          # the defaults: a GRU, the additive score, Bahdanau's wiring
train: {steps: 400, learning_rate: 0.01, schedule: cosine}
probes:                     # inputs that the screen follows; they are never trained on
  - September 20, 2025
  - 18 Jun 2025
  - 1969/07/21
  - 11-09-1989

lesson:
  - title: A model that knows nothing
    step: 0
    view: train
    input: September 20, 2025
    say: >-
      It must turn "September 20, 2025" into 2025-09-20. So far it gets ${exact} of dates wholly right: see
      "whole". Press n for the next slide and p to go back. ? lists every key, and q quits.
    claims:
      - {measure: exact, below: 0.01}

  - title: Reading the grid
    focus: {query: 6, key: 2}
    say: >-
      A row is one character being written, and a column is one it can look at. The brighter a cell, the more
      weight it has. Each row sums to 1, and for now is almost even. The arrows move the selected cell.
    claims:
      - {measure: top_weight, below: 0.15}

  - title: Learning starts
    step: 40
    say: >-
      Each step nudges the model toward the right answers for 32 dates. The loss, a measure of its errors, falls.
      Press . and , to go one step on and back. Space plays and pauses; + and - set the pace.
    claims:
      - {measure: loss, below: 1.0}

  - title: Mistakes on the way
    step: 70
    say: >-
      ${exact} of dates are right now. Press w to see one that is wrong. The grid is drawn as if the answer
      so far were right; t switches to the model writing on its own. c changes the chart.
    claims:
      - {measure: exact, above: 0.2, below: 0.97}

  - title: An alignment appears
    hide: [answer_key]
    step: end
    ask:
      question: Where will it look while it writes the month, 09? Press a letter, or n to see.
      choices: [Everywhere alike, At "September", At the 0 in "20"]
      answer: 1
      because: Only that word tells the month.
    say: >-
      The two month rows put ${month} of their weight on it, and ${exact} of unseen dates come out right.
      Home and End go to before and after; < and > jump.
    claims:
      - {name: month, measure: weight, queries: [5, 6], keys: {from: 0, to: 9}, above: 0.75}
      - {measure: exact, above: 0.97}

  - title: Nobody told it where to look
    view: heads
    zoom: grid
    focus: {query: 3, key: 17}
    say: >-
      Dots mark the answer key: the field that each digit comes from. It is never trained on, yet ${alignment}
      of the weight lands there. Press g for the scores behind the weights.
    claims:
      - {measure: alignment, above: 0.85}

  - title: One row, worked out
    view: scores
    focus: {query: 6, key: 2}
    say: >-
      To write the 9, it scores every input character, one a line. Softmax turns scores into weights, and the
      weighted sum is the context. Coloured strips are vectors. Enter zooms in, Esc out, and 1 to 5 pick a view.

  - title: Does looking matter?
    view: train
    interventions: [{do: mute}]
    ask:
      question: We mute the attention, so that its context is all zeros. How many dates stay right?
      choices: [Nearly all, Few or none]
      answer: 1
      because: The digits reach the decoder through the context.
    say: >-
      ${muted} are right, though the grid still has its weights. They show where a model looks; only a change like
      this shows that it matters. m mutes or unmutes.
    claims:
      - {name: muted, measure: exact, below: 0.05}

  - title: Another format
    input: 11-09-1989
    focus: {query: 3, key: 9}
    say: >-
      Here the month comes first and the year last, and the bright cells move with them: the rows for 89 put
      ${year} on 1989. Press [ and ] for other dates, or / to type your own.
    claims:
      - {name: year, measure: weight, queries: [2, 3], keys: {from: 6, to: 9}, above: 0.75}

  - title: Where it stops
    input: July 14, 1789
    target: 1789-07-14
    on_its_own: true
    say: >-
      It saw only the years 1950 to 2049, so 1789 is beyond it. Press f to fork the run with a setting
      changed, z to enlarge a panel, : for commands, and Ctrl-S to save. Next: by-hand.
