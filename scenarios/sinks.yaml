title: Where idle heads rest
about: >-
  Most of GPT-2's heads put most of their weight on the first token, whatever it is. Find out why, and see what happens when a
  sliding window drops it.
model: {kind: pretrained, from: "hf:openai-community/gpt2"}
probes:
  - {input: "After a very long and tiring week, we flew to the United States of", target: " America"}
  - {input: Say cup red owl jam pen red owl, target: " jam"}

lesson:
  - title: A head with a narrow job
    view: heads
    zoom: grid
    panels: [attention]
    input: Say cup red owl jam pen red owl
    target: " jam"
    focus: {layer: 5, head: 5, query: 7, key: 4}
    point: {rows: [6, 7]}
    say: >-
      This [[head]] of GPT-2 has one job. Where a word comes a second time, it looks at what followed the first time. So in the lit rows, "red" finds "owl", and
      "owl" finds "jam". In the other rows it has nothing to do.
    claims:
      - {measure: weight, queries: 7, keys: 4, above: 0.8}

  - title: It cannot look nowhere
    point: {rows: {from: 1, to: 5}}
    ask:
      when: after
      question: In these rows, the head would do best to add nothing. Suppose that it gave every key a score of −100. What would a row's weights be?
      choices: [All 0, All equal, All negative]
      answer: 1
      why_not:
        - Softmax divides by the total, so a row always adds up to 1.
        - e to any power is positive.
      because: Softmax divides by the total, so a row always adds up to 1.
    say: It would blend in every word. What it does instead is in the first column.
    recap: A row must add up to 1, so a head cannot look nowhere.
    claims:
      - {measure: weight, queries: {from: 1, to: 5}, keys: 0, above: 0.8}

  - title: Is it the word, or the place?
    input: banana cup red owl jam pen
    target: " red"
    focus: {layer: 5, head: 5, query: 6, key: 0}
    point: {columns: 0}
    hide: [weights]
    ask:
      when: after
      question: Now the text starts with "banana", in two pieces, and nothing comes twice. Where will the weight go?
      choices: [Still to the first token, To the token before, Evenly everywhere]
      answer: 0
      why_not:
        - That would fetch a word's value, and it wants none.
        - That would blend in every word.
      because: The first place is the only one that every row can see.
    say: It gets ${sink}. Whatever stands there is the [[attention sink]].
    claims:
      - {name: sink, measure: weight, queries: {from: 1, to: 6}, keys: 0, above: 0.8}

  - title: Most heads rest there
    zoom: overview
    panels: [overview]
    sort: first_token
    focus: {layer: 9, head: 8}
    say: >-
      Each cell is one of GPT-2's 144 heads, with its share of weight on the first token, over eight sentences. In the later layers, most put over half there. Let us
      open head 8 of layer 9.
    claims:
      - {measure: first_token, layer: 9, head: 8, above: 0.5}
      - {measure: first_token, layer: 7, head: 2, above: 0.5}

  - title: A heavy weight
    zoom: grid
    picture: words
    panels: [attention]
    input: "After a very long and tiring week, we flew to the United States of"
    target: " America"
    focus: {layer: 9, head: 8, query: 14, key: 0}
    say: >-
      Here "States" gives "After" a weight of ${heavy}. That looks as if "After" mattered a great deal. But a weight multiplies a [[value]], so we must ask what
      it hands over.
    claims:
      - {name: heavy, measure: weight, queries: 14, keys: 0, above: 0.9}

  - title: On a very short value
    by_value: true
    say: >-
      Now each weight is multiplied by the length of what its token adds. "After" shrinks to ${light} of the little that comes in. The model has learned to give
      the first token a short value, so that resting there adds almost nothing.
    recap: Idle heads rest on the first token, whose value is short.
    claims:
      - {name: light, measure: weight, queries: 14, keys: 0, below: 0.4}

  - title: Take the sink away
    ask:
      when: after
      question: >-
        Say that a row has 0.90 on the sink, and 0.05 on each of two words. The sink is masked, and the row must add up to 1 again. What does each word get?
      number: 0.5
      because: 0.05 / (0.05 + 0.05) = 0.5.
    say: Ten times as much of each word pours in, from a head that meant to add nothing.

  - title: A window drops it
    view: generate
    panels: [next_token]
    position: 0
    interventions: [{do: window, value: 6}]
    ask:
      step: 0
      question: >-
        After "the United States of", GPT-2 is sure of "America". To save memory, we give every head a [[sliding window]] of the last 6 tokens, which holds
        all those words. What happens to "America"?
      choices: [It hardly changes, It falls by about half, It all but vanishes]
      answer: 2
      why_not:
        - The clue is still in sight, but the sink is not.
        - Most of the heads are upset at once.
      because: The clue is still in sight, but the sink is not.
    say: It gets ${lost}.
    recap: A window that drops the sink makes idle heads pour in noise, and breaks the model.
    claims:
      - {name: lost, measure: probability, below: 0.01}

  - title: Keep the first token
    interventions: [{do: window, value: 5, key: 0}]
    say: >-
      Now the window has 5 tokens, and "After" is kept as the sixth. That word says nothing about America, yet the answer is back at ${back}. Xiao and others (2023) keep the
      first few tokens for this reason.
    recap: Keeping the first token in the window mends it.
    claims:
      - {name: back, measure: probability, above: 0.9}

  - title: Would another do?
    interventions: [{do: window, value: 5, key: 1}]
    ask:
      step: 0
      question: This is the intact model again. We use the same window, and keep the second token, "a", in place of the first. Does "America" survive?
      choices: ["No", "Yes", About half of it]
      answer: 0
      why_not:
        - The heads learned to rest on the first place alone.
        - That token draws little weight, so the rest still pours in.
      because: The heads learned to rest on the first place alone.
    say: It gets ${other}.
    claims:
      - {name: other, measure: probability, below: 0.05}

  - title: Where it stops
    say: >-
      We forced this window on a model that never trained with one. A model that does can learn other ways to rest. Some newer ones have a gate on each head's
      output, so that a head can simply shut: Qiu and others (2025) find that sinks then fade.
