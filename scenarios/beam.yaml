title: Beam search
about: >-
  The likeliest word at each step need not make the likeliest sentence. Watch greedy generating go wrong, see a beam of two
  put it right, and then find where the beam fails too.
task:
  kind: grammar
  rules:                    # a rule's lines are equally likely, so a repeated line is likelier
    sentence:
      - ["<look> cat", "<cat>"]
      - ["<look> dog", "<dog>"]
      - ["<look> fox", "<fox>"]
    # The first word changes nothing. It gives enough inputs to keep some unseen.
    look: [[old, ""], [young, ""], [big, ""], [small, ""], [grey, ""], [brown, ""], [thin, ""], [shy, ""], [wild, ""], [wet, ""]]
    cat: [["", eats <food>], ["", eats <food>], ["", eats <food>], ["", sleeps late], ["", sleeps late]]
    dog:
      - ["", <busy>]
      - ["", <busy>]
      - ["", <busy>]
      - ["", barks loudly]
    busy: [["", eats <food>], ["", chases <prey>]]
    fox: [["", runs to the <place>], ["", runs to the <place>], ["", hides]]
    food: [["", fish], ["", eggs], ["", rice]]
    prey: [["", cars], ["", birds], ["", sticks]]
    place: [["", wood], ["", hill], ["", river]]
model: {kind: transformer, encoder_layers: 1, decoder_layers: 1, d_model: 16, d_ff: 32, heads: 1, norm: pre}
train: {steps: 1000, batch: 256, optimizer: adamw, learning_rate: 0.01, weight_decay: 0.5, warmup: 20, schedule: cosine, pace: 200}
probes: [old cat, big dog, shy fox]

lesson:
  - title: Many right answers
    step: end
    view: generate
    panels: [answer, next_token]
    input: old cat
    position: 0
    say: >-
      This model reads an animal, and writes what it does. In its examples, 3 cats in 5 eat: fish, eggs or rice, equally often. The other
      2 sleep late. So [[greedy]] generating begins with "eats", at ${eats}.
    claims:
      - {name: eats, measure: top_probability, above: 0.52, below: 0.68}

  - title: The second word
    position: 1
    say: >-
      After "eats" the probability splits three ways, and the best food gets only ${food}. A whole answer's probability is that of each of
      its tokens, multiplied together. For this answer that makes ${whole}.
    claims:
      - {name: food, measure: top_probability, above: 0.3, below: 0.42}
      - {name: whole, measure: answer_probability, above: 0.17, below: 0.26}

  - title: The other word
    position: 0
    ask:
      when: after
      question: >-
        Greedy passed over "sleeps", which is always followed by "late" and the end. About how likely is the whole answer "sleeps late"?
      choices: ["16%", "20%", "40%"]
      answer: 2
      why_not:
        - That is 40% × 40%. But once "sleeps" is written, "late" is certain.
        - That is greedy's answer, which splits three ways. This one does not split.
      because: 40% × 100% is 40%.
    say: Greedy's answer had only ${whole}. It took the best first word, and never looked back. To take the other, press ↓ and then Enter.
    recap: The likeliest token each time need not make the likeliest answer.

  - title: Keep two going
    panels: [answer, beam]
    generate: {beam: 2}
    position: 0
    say: >-
      [[Beam search]] puts the choice off. A beam of 2 keeps the two likeliest answers so far. Each column is one round. In the first,
      it keeps both "eats" and "sleeps". The rest are dropped: ✗.

  - title: What it keeps, and what it drops
    position: 1
    say: >-
      Round two tries every word after both, and again keeps the best two in all. "sleeps late" now leads, and two foods are dropped. An
      answer is finished, ✓, when it writes [[<eos>]]. The winner has ${best}.
    recap: Each round, a beam tries every next token after each answer that it holds, and keeps the likeliest few.
    claims:
      - {name: best, measure: answer_probability, above: 0.33}

  - title: Now a dog
    input: big dog
    position: 0
    ask:
      when: after
      question: >-
        1 dog in 4 "barks loudly", and no other whole answer is as likely. Why did this beam of 2 not find it?
      choices: [It was dropped in round one, The model never learned it, It is too long]
      answer: 0
      why_not:
        - The model gives "barks" its share. Look at the first column.
        - It has two words, just like the answer that won.
      because: '"barks" came third, and a dropped answer never comes back.'
    say: The two that were kept each split three ways, and the winner has only ${missed}. A beam is no guarantee.
    claims:
      - {name: missed, measure: answer_probability, below: 0.17}

  - title: A wider beam
    generate: {beam: 3}
    say: >-
      A beam of 3 holds on to "barks", and finds the answer with ${found}. It costs about three times greedy's work, and some other input
      could need 4. Press Shift+B to widen the beam, and Shift+G for greedy.
    recap: A beam can drop the best answer early. A wider one misses less, and costs more.
    claims:
      - {name: found, measure: answer_probability, above: 0.2}

  - title: Now a fox
    input: shy fox
    generate: {beam: 2, length_penalty: 0}
    ask:
      when: after
      question: 2 foxes in 3 run to some place, and only 1 hides. So why does "hides" win?
      choices: [It led round one, Each long answer is less likely, The beam is narrow]
      answer: 1
      why_not:
        - '"runs" led. It lost its lead when it split among three places.'
        - No beam could find a likelier answer. Compare the last column.
      because: '"runs" splits three ways, and none can then pass ${short}.'
    say: Every further token multiplies by less than 1. So probability alone favours short answers.
    claims:
      - {name: short, measure: answer_probability, above: 0.28, below: 0.4}

  - title: The length penalty
    generate: {beam: 2, length_penalty: 2}
    say: >-
      So the ranking makes an allowance for length: the length penalty (Wu et al., 2016). The higher it is, the more it helps long answers. It
      was 0. At 2, a long one wins with only ${long}. Vaswani et al. (2017) used 0.6.
    recap: Probability alone favours short answers. The length penalty makes up for that.
    claims:
      - {name: long, measure: answer_probability, above: 0.18, below: 0.27}

  - title: Where it stops
    input: old cat
    generate: {beam: 2}
    position: 0
    say: >-
      These sentences were built to trip greedy up. A beam seeks what is likely, not what is good: here, no cat will ever eat. It often
      helps translation. In open-ended text it is dull and repeats itself (Holtzman et al., 2020).
    claims:
      - {measure: answer_probability, above: 0.33}
