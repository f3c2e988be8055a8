title: Inside GPT-2
about: >-
  A published language model, with 144 heads that nobody designed. See them all at once, find the two kinds that you
  trained yourself, and switch some off.
model: {kind: pretrained, from: "hf:openai-community/gpt2"}
probes:
  - {input: Then the old dog wagged its, target: " tail"}
  - {input: Say cup red owl jam pen red owl, target: " jam"}
  - {input: She opened the door and turned on the, target: " light"}
  - {input: Mr Zorbin met Mrs Plunk. Then Mr Z, target: or}

lesson:
  - title: The next word
    view: generate
    panels: [next_token]
    input: She opened the door and turned on the
    target: " light"
    position: 0
    say: >-
      GPT-2 (Radford and others, 2019) is a [[pretrained]] language model: it learned from web pages, and here it only runs. After "She opened
      the door and turned on the", it gives "light" ${light}. ␣ is a space.
    claims:
      - {name: light, measure: probability, above: 0.15}

  - title: It writes
    panels: [answer, next_token]
    position: 6
    say: >-
      To write, it takes the likeliest token, adds it to the text, and guesses again. Here it has gone on by itself. Press ← and → to see what else it might have chosen
      at each place, or / to type a beginning of your own.

  - title: 144 heads at a glance
    position: 0
    view: heads
    zoom: overview
    panels: [overview]
    sort: previous_token
    focus: {layer: 4, head: 11}
    say: >-
      It has 12 layers of 12 heads, and each cell here is one head. The figure is the share of its weight that goes one token back. One
      stands out, with nearly all: head 11 of layer 4, or 4.11 for short.
    claims:
      - {measure: previous_token, layer: 4, head: 11, above: 0.95}

  - title: One place back
    zoom: grid
    panels: [attention]
    input: Then the old dog wagged its
    target: " tail"
    focus: {layer: 4, head: 11, query: 6, key: 5}
    say: >-
      Here is 4.11 on a new text, where "wagged" is two [[subwords]]. Each token looks at the one before it. Your small models grew such a head
      to copy letters. GPT-2 grew one just by predicting text.
    claims:
      - {measure: weight, queries: 6, keys: 5, above: 0.9}
      - {measure: weight, queries: 3, keys: 2, above: 0.9}

  - title: A head with little to do
    focus: {layer: 9, head: 8, query: 6, key: 6}
    hide: [weights]
    point: {columns: 0}
    ask:
      when: after
      question: Many heads have a narrow job, and in most rows find little to fetch. Here is one. Where do you expect its weight to go?
      choices: [To the first token, Evenly everywhere, Nowhere]
      answer: 0
      why_not:
        - That would blend in every word's value.
        - Softmax makes every row add up to 1.
      because: A row must add up to 1, and every row can see that token.
    say: On average it gets ${sink}. It is an [[attention sink]] (Xiao and others, 2023).
    recap: Weights must add up to 1, so a head with nothing to fetch rests on the first token.
    claims:
      - {name: sink, measure: weight, queries: {from: 1, to: 6}, keys: 0, above: 0.7}

  - title: Most heads do it
    zoom: overview
    panels: [overview]
    sort: first_token
    say: >-
      Now each figure is a head's share of weight on the first token, over eight other sentences. In the later layers, most heads put over
      half there. So a heavy weight need not mean an important word.
    claims:
      - {measure: first_token, layer: 6, head: 0, above: 0.5}
      - {measure: first_token, layer: 7, head: 0, above: 0.5}
      - {measure: first_token, layer: 8, head: 0, above: 0.5}
      - {measure: first_token, layer: 9, head: 0, above: 0.5}
      - {measure: first_token, layer: 10, head: 0, above: 0.5}

  - title: Looking past the sink
    zoom: grid
    panels: [attention]
    focus: {layer: 9, head: 8, query: 6, key: 3}
    without_markers: true
    point: {rows: 6}
    say: >-
      This is the same head with the first token left out, and each row made to add up to 1 again. Of what remains, "its" puts ${dog} on
      "dog". F switches this on and off. It changes the picture, and not the model.
    claims:
      - {name: dog, measure: weight, queries: 6, keys: 3, above: 0.5}

  - title: Looking for induction heads
    zoom: overview
    panels: [overview]
    sort: induction
    focus: {layer: 4, head: 11}
    hide: [weights]
    ask:
      when: after
      question: >-
        An [[induction head]] finds an earlier copy of its token, and looks at what followed. Head 4.11 looks one place back. Where will the
        strongest induction heads be?
      choices: [In layers 0 to 3, In layer 4, In layers 5 to 11]
      answer: 2
      why_not:
        - Their keys need what a head like 4.11 writes.
        - Heads of one layer cannot read each other.
      because: Their keys need what a head like 4.11 writes.
    say: On random tokens read twice, five stand out. They are 5.1, 5.5, 6.9, 7.2 and 7.10, and weaker ones follow.
    recap: GPT-2 has a previous-token head, and induction heads in the layers after it.
    claims:
      - {measure: induction, layer: 5, head: 1, above: 0.7}
      - {measure: induction, layer: 5, head: 5, above: 0.7}
      - {measure: induction, layer: 6, head: 9, above: 0.7}
      - {measure: induction, layer: 7, head: 2, above: 0.7}
      - {measure: induction, layer: 7, head: 10, above: 0.7}
      - {measure: induction, layer: 3, below: 0.2}
      - {measure: induction, layer: 4, below: 0.2}

  - title: The same look-up
    zoom: grid
    panels: [attention]
    input: Say cup red owl jam pen red owl
    target: " jam"
    focus: {layer: 5, head: 5, query: 7, key: 4}
    point: {rows: [6, 7]}
    say: >-
      Head 5.5 reads a list of words, and rests on the first until the list repeats. Then the second "owl" puts ${found} on "jam", which
      followed the first "owl". As the next word, "jam" gets ${jam}.
    claims:
      - {name: found, measure: weight, queries: 7, keys: 4, above: 0.8}
      - {measure: weight, queries: {from: 1, to: 5}, keys: 0, above: 0.8}
      - {name: jam, measure: probability, above: 0.3}

  - title: Down to one multiplication
    view: scores
    zoom: cell
    panels: [table, terms]
    say: >-
      That weight comes from the arithmetic that you did by hand. The query of "owl" and the key of "jam" have 64 numbers each. Multiply
      them place by place, add, and divide by √64. Softmax turns the row's scores into weights.
    recap: A large model does the same arithmetic as a small one, many more times.

  - title: Mute the five
    view: generate
    panels: [answer, next_token]
    interventions:
      - {do: mute, layer: 5, head: 1}
      - {do: mute, layer: 5, head: 5}
      - {do: mute, layer: 6, head: 9}
      - {do: mute, layer: 7, head: 2}
      - {do: mute, layer: 7, head: 10}
    ask:
      step: 0
      question: After the second "red owl", GPT-2 expects "jam". We [[mute]] the five induction heads, and leave the other 139 alone. What happens to "jam"?
      choices: [It hardly changes, It loses most of its share, It drops to 0]
      answer: 1
      why_not:
        - These five do much of the look-up.
        - Other heads still fetch words from the list.
      because: These five did much of the look-up.
    say: '"jam" falls to ${left}. The model now prefers "pen": a word from the list, but the wrong one.'
    recap: Muting five induction heads spoils the look-up. Muting five neighbours does not.
    claims:
      - {name: left, measure: probability, above: 0.03, below: 0.15}
      - {measure: top_probability, above: 0.25}

  - title: Where it stops
    interventions:
      - {do: mute, layer: 5, head: 2}
      - {do: mute, layer: 5, head: 4}
      - {do: mute, layer: 6, head: 8}
      - {do: mute, layer: 7, head: 1}
      - {do: mute, layer: 7, head: 9}
    say: >-
      Mute five of their neighbours instead, and "jam" keeps ${kept}. So it matters which five. But this is one list: on some texts GPT-2
      copies well without them. And we have named just 6 heads of 144. Most follow no rule so simple.
    claims:
      - {name: kept, measure: probability, above: 0.3}
