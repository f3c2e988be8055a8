title: T5 translates
about: >-
  A published encoder and decoder, with the sizes of the 2017 paper, turn English into German. Visit its three kinds of
  attention, follow a verb to the end of the sentence, and make the model look elsewhere.
model: {kind: pretrained, from: "hf:google-t5/t5-small"}
probes:
  - {input: "translate English to German: She has bought the car.", target: Sie hat das Auto gekauft.}
  - {input: "translate English to German: We can see the house.", target: Wir können das Haus sehen.}
  - {input: "translate English to German: I have read the book yesterday.", target: Ich habe das Buch gestern gelesen.}
  - {input: "translate English to French: I have read the book.", target: J'ai lu le livre.}

lesson:
  - title: A real translation
    view: generate
    panels: [answer, next_token]
    input: "translate English to German: She has bought the car."
    target: Sie hat das Auto gekauft.
    position: 5
    say: >-
      T5 (Raffel and others, 2020) is [[pretrained]] on many tasks, so its input begins by naming one. Its German is right. Word for word it
      says "She has the car bought": the verb, "gekauft", has moved to the end.
    claims:
      - {measure: probability, above: 0.8}
      - {measure: answer_probability, above: 0.3}

  - title: The paper's sizes
    view: flow
    picture: map
    panels: [map]
    say: >-
      You know this map. The smallest T5 has the sizes of the base model of Vaswani and others (2017): 6 layers a side, 8 heads, and 512
      numbers a token. Its norms come first, and its scores learn a bonus for each distance.
    recap: T5-small is an encoder and a decoder with the sizes of the 2017 paper.
    claims:
      - {measure: parameters, above: 55000000, below: 65000000}

  - title: English looks at English
    view: heads
    zoom: grid
    panels: [attention]
    focus: {site: encoder, layer: 0, head: 7, query: 6, key: 7}
    say: >-
      There are three kinds of attention. First, the encoder's [[self-attention]], which has no mask. This head tends to look one token
      ahead: "has" puts ${ahead} on "bought". </s> is T5's end mark.
    claims:
      - {name: ahead, measure: weight, queries: 6, keys: 7, above: 0.4}

  - title: German looks at German
    focus: {site: decoder, layer: 0, head: 7, query: 5, key: 4}
    say: >-
      Second, the decoder's self-attention, under the [[causal mask]]. This head tends to look one token back. T5's start mark is <pad>, and
      it spells "hat" with two [[subwords]]: a space, then the letters.
    claims:
      - {measure: weight, queries: 5, keys: 4, above: 0.4}
      - {measure: weight, queries: 5, keys: [6, 7], below: 0.000001}

  - title: German looks at English
    focus: {site: cross, layer: 4, head: 5, query: 5, key: top}
    hide: [weights]
    point: {rows: 5}
    ask:
      when: after
      question: Third, [[cross attention]]. The decoder has written "Sie hat das Auto". Where will this head look, to write "gekauft"?
      choices: ['At "car"', 'Back at "bought"', At the full stop]
      answer: 1
      why_not:
        - That has just been written, as "Auto".
        - That comes next in English, but the verb is still to be written.
      because: A query finds its word wherever that stands.
    say: The row puts ${verb} on "bought". The head looked there for "hat" too, went on to "car", and came back.
    recap: Cross attention follows the verb, though German moves it to the end.
    claims:
      - {name: verb, measure: weight, queries: 5, keys: 7, above: 0.8}
      - {measure: weight, queries: 2, keys: 7, above: 0.8}
      - {measure: weight, queries: 4, keys: 9, above: 0.8}

  - title: One row late
    focus: {site: cross, layer: 1, head: 7, query: 6, key: 7}
    point: {rows: [5, 6]}
    say: >-
      This head, in an earlier layer, follows the verb too, but one row late. It looks at the source of the token just written: at "car"
      after "Auto", and at "bought" (${late}) only after "gekauft".
    claims:
      - {name: late, measure: weight, queries: 6, keys: 7, above: 0.8}
      - {measure: weight, queries: 5, keys: 9, above: 0.8}

  - title: Mute the head that found it
    view: generate
    panels: [answer, next_token]
    interventions: [{do: mute, site: cross, layer: 4, head: 5}]
    ask:
      step: 0
      question: Head 5 of layer 4 looked straight at "bought" to write "gekauft". We [[mute]] it. What does T5 write there now?
      choices: [The same verb, Another verb, No verb]
      answer: 0
      why_not:
        - Other cross heads look at "bought" too.
        - 47 cross heads are left, and some look at "bought" too.
      because: Other cross heads look at "bought" too.
    say: '"gekauft" still gets ${spared}. A clear grid does not show that a head is needed.'
    recap: One head with a clear grid can often be spared.
    claims:
      - {name: spared, measure: probability, above: 0.8}
      - {measure: weight, site: cross, layer: 4, head: 3, queries: 5, keys: 7, above: 0.6}
      - {measure: weight, site: cross, layer: 3, head: 6, queries: 5, keys: 7, above: 0.6}

  - title: Make them all look away
    interventions: [{do: force, site: cross, query: 5, key: 9}]
    ask:
      step: 0
      question: That head is back on. Now, for this one token, we force all 48 cross heads to look only at "car". What does T5 write there?
      choices: ['"gekauft"', '"car"', '"Auto" again']
      answer: 2
      why_not:
        - No cross head fetches the verb for this token.
        - It still turns what it fetches into German.
      because: It translates the word that it is made to look at.
    say: '"gekauft" falls to almost nothing. At the next token the heads are free again, and the verb follows.'
    recap: Move all the cross heads to another word, and the model translates that word.
    claims:
      - {measure: probability, below: 0.01}
      - {measure: top_probability, above: 0.6}

  - title: Where it stops
    view: heads
    zoom: grid
    panels: [attention]
    input: "translate English to German: We can see the house."
    target: Wir können das Haus sehen.
    focus: {site: cross, layer: 4, head: 5, query: 4, key: 7}
    point: {rows: 4}
    say: >-
      In a new sentence, the same head goes back to "see" for "sehen" (${again}). But we picked short sentences, and the clearest of 48 cross
      heads. Most are harder to read, and no grid shows how T5 knows that the verb must wait.
    claims:
      - {name: again, measure: weight, queries: 4, keys: 7, above: 0.8}
