title: BERT reads both ways
about: >-
  A published encoder with no causal mask fills a gap from the words on both sides. Find where most of its weight
  goes, and how much that weight carries.
model: {kind: pretrained, from: "hf:google-bert/bert-base-uncased"}
probes:
  - {input: "The [MASK] is ringing.", target: phone}
  - {input: "The [MASK] is barking.", target: dog}
  - {input: "Paris is the [MASK] of France.", target: capital}

lesson:
  - title: Filling a gap
    view: generate
    panels: [answer, next_token]
    input: "The [MASK] is barking."
    target: dog
    position: 0
    say: >-
      BERT (Devlin and others, 2019) is a [[masked language model]]. It was trained on text with some tokens hidden behind [MASK], and it
      predicts those. Here it gives "dog" ${dog}.
    recap: BERT does not go on with a text. It fills the gaps in one.
    claims:
      - {name: dog, measure: probability, above: 0.7}

  - title: Change a later word
    input: "The [MASK] is ringing."
    target: phone
    say: >-
      We changed one word, after the gap, and now it gives "phone" ${phone}. GPT-2 could not do that. At this place it would have read only
      "The", which is the same in both sentences.
    claims:
      - {name: phone, measure: probability, above: 0.7}

  - title: Every cell is open
    view: heads
    zoom: grid
    panels: [attention]
    focus: {layer: 2, head: 0, query: 2, key: 3}
    ask:
      when: after
      question: >-
        Nothing in this grid is hatched: BERT has no [[causal mask]]. A decoder without one learned to peek at its answer. Why can BERT not
        do that?
      choices: [It is too large, Its input lacks the word, It looks only ahead]
      answer: 1
      why_not:
        - A large model would peek just as gladly.
        - Every token can look both ways.
      because: "[MASK] stands in the word's place."
    say: So it may read both ways, as any [[encoder]] does. This head looks one token ahead, which no head of GPT-2 can.
    recap: It needs no causal mask, since the answer is not in its input. So it reads both ways.
    claims:
      - {measure: weight, queries: 2, keys: 3, above: 0.7}
      - {measure: weight, queries: 3, keys: 4, above: 0.7}

  - title: Take the look away
    view: generate
    panels: [answer, next_token]
    interventions: [{do: force, query: 2, key: 1}]
    say: >-
      Does looking ahead matter? Here we force the gap's row, in all 144 heads, to look only back, at "the". "phone" falls to ${lost}. Attention
      is the only way for the other words to reach the gap.
    claims:
      - {name: lost, measure: probability, below: 0.01}

  - title: A more usual head
    view: heads
    zoom: grid
    panels: [attention]
    focus: {layer: 8, head: 0, query: 2, key: top}
    hide: [weights]
    point: {columns: 6}
    ask:
      when: after
      question: >-
        BERT's input always begins with the marker [CLS], and ends with [SEP]. Here is a usual head of a middle layer. Which column
        will get the most weight?
      choices: ["[MASK]", '"ringing"', "[SEP]"]
      answer: 2
      why_not:
        - The gap is what we care about, but most heads have nothing to fetch from it.
        - A few heads look there, but most have nothing to fetch.
      because: It is always there, so an idle head can rest on it.
    say: It gets ${sep} of a row, on average. Like GPT-2's first token, it is an [[attention sink]].
    claims:
      - {name: sep, measure: weight, keys: 6, above: 0.6}

  - title: Its neighbours do it too
    zoom: tiles
    panels: [heads]
    focus: {layer: 8, head: 0, query: 2, key: 6}
    say: >-
      These small grids are that head and its neighbours. Look down the right edge of each: that is [SEP]. Clark and others (2019) found
      that it takes over half of all the weight in BERT's middle layers.
    recap: In the middle layers, much of the weight rests on [SEP].
    claims:
      - {measure: weight, layer: 8, head: 1, keys: 6, above: 0.6}
      - {measure: weight, layer: 8, head: 3, keys: 6, above: 0.6}
      - {measure: weight, layer: 8, head: 2, keys: 6, above: 0.6}
      - {measure: weight, layer: 7, head: 9, keys: 6, above: 0.6}

  - title: What does it hand over?
    zoom: grid
    panels: [attention]
    focus: {layer: 8, head: 0, query: 2, key: 6}
    ask:
      when: after
      question: The gap's row puts ${row} on [SEP]. Must most of its [[context]] then come from [SEP]?
      choices: ["No", "Yes", Only in the last layer]
      answer: 0
      why_not:
        - A weight multiplies a value, and a value can be nearly 0.
        - Every layer blends its values in the same way.
      because: A weight multiplies a [[value]], and a value can be nearly 0.
    say: So we must look at the length of each value too.
    claims:
      - {name: row, measure: weight, queries: 2, keys: 6, above: 0.7}

  - title: Weight times length
    by_value: true
    point: {columns: 6}
    say: >-
      Now each weight is multiplied by the length of what its value adds, after Kobayashi and others (2020), and rows add up to 1 again. In the gap's row,
      [SEP] shrinks to ${carried}: its value is very short. U switches this on and off.
    recap: The value of [SEP] is very short, so all that weight carries little.
    claims:
      - {name: carried, measure: weight, queries: 2, keys: 6, below: 0.15}
      - {measure: weight, keys: 6, below: 0.2}

  - title: Where it stops
    by_value: true
    say: >-
      This picture is closer to what the head fetches, but it hides how little that is in all. And a long value may still be ignored by the
      later layers. The lesson "circuit" asks what an answer really owes to each head.
