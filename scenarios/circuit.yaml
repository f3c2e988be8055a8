title: A circuit in GPT-2
about: >-
  GPT-2 knows who gets the bag in a sentence about John and Mary. Find the heads that write the name, and the
  ones that steer them. Then mute the strongest, and see what it costs.
model: {kind: pretrained, from: "hf:openai-community/gpt2"}
probes:
  - "<|endoftext|>When John and Mary went to the shops, John gave the bag to"
  - "<|endoftext|>When John and Mary went to the shops, Mary gave the bag to"
  - "<|endoftext|>After Anna and Tom left the park, Tom threw the ball to"

lesson:
  - title: Who gets the bag?
    view: generate
    panels: [answer, next_token]
    input: "<|endoftext|>When John and Mary went to the shops, John gave the bag to"
    target: " Mary"
    against: " John"
    say: >-
      GPT-2 gives Mary a chance of ${chance}. Why not John? Mary's [[logit]], or score, is ${lead} above John's. That is the
      [[logit difference]]: above 0 Mary leads, and below 0 John does. We will find out where this one number comes from.
    claims:
      - {name: chance, measure: probability, above: 0.6}
      - {name: lead, measure: logit_difference, above: 3, below: 3.7}

  - title: The answer so far
    view: why
    picture: lens
    panels: [lens]
    focus: {layer: 9, query: 14}
    say: >-
      The [[logit lens]] shows what the model would say if it stopped after each layer. Read down the last column: Mary appears at layer 9.
      Her lead over John, on the left, is below 0 up to layer 6, and peaks at ${peak}.
    claims:
      - {measure: lens, layer: 0, below: 0}
      - {measure: lens, layer: 3, below: 0}
      - {measure: lens, layer: 6, below: 0}
      - {name: peak, measure: lens, layer: 9, above: 10}
      - {measure: lens, layer: 11, below: 4}

  - title: Who writes it?
    picture: contributions
    panels: [parts, largest]
    focus: {layer: 9, head: 9}
    say: >-
      Each cell is one part's [[contribution]] to that lead. Most heads add almost nothing. Head 9 of layer 9 adds ${first}, and L9 H6 and
      L10 H0 come next. Some heads push against Mary: L10 H7 adds ${against}.
    recap: The logit difference is a sum of what each part adds. A few late heads add the most.
    claims:
      - {name: first, measure: contribution, layer: 9, head: 9, above: 1.8}
      - {measure: contribution, layer: 9, head: 6, above: 1.4}
      - {measure: contribution, layer: 10, head: 0, above: 0.5}
      - {name: against, measure: contribution, layer: 10, head: 7, below: -1.2}

  - title: Inside the strongest head
    zoom: grid
    panels: [pushes]
    focus: {layer: 9, head: 9, query: 14, key: 4}
    say: >-
      From the last word, L9 H9 puts ${mary} of its weight on Mary (left). Its output then pushes up Mary's logit most of all (middle). Wang
      and others (2022) call such a head a name mover. L9 H6 and L10 H0 are two more.
    claims:
      - {name: mary, measure: weight, queries: 14, keys: 4, above: 0.5}

  - title: A head that pushes back
    focus: {layer: 10, head: 7, query: 14, key: 4}
    hide: [weights]
    ask:
      when: after
      question: L10 H7 pushes Mary down (right). Which name do you think it reads most?
      choices: [The first John, The second John, Mary]
      answer: 2
      why_not:
        - A head can also lower the name that it reads.
        - It hardly reads either John. It lowers Mary.
      because: It pushes down the name that it reads.
    say: It puts ${mary} there, and is called a negative name mover. A weight shows where a head looks, and not what it does with that.
    recap: Name movers read a name and push it up. Negative ones read the same name and push it down.
    claims:
      - {name: mary, measure: weight, queries: 14, keys: 4, above: 0.5}
      - {measure: contribution, layer: 10, head: 7, below: -1.2}

  - title: Who tells them which name?
    zoom: heads
    picture: patches
    panels: [parts, largest]
    patch_from: "<|endoftext|>When John and Mary went to the shops, Mary gave the bag to"
    focus: {layer: 9, head: 9}
    say: >-
      In another text, "Mary gave the bag", and John wins. We run our text, but give one head its output from that other one. This is
      [[patching]]. Each cell shows how far it moves Mary's lead: L9 H9 takes it down to ${left}.
    claims:
      - {measure: patched_stream, layer: 0, below: -3}
      - {name: left, measure: patched, layer: 9, head: 9, below: 2.5}

  - title: Heads behind the scenes
    focus: {layer: 8, head: 6}
    point: {heads: [{layer: 8, head: 6}, {layer: 8, head: 10}, {layer: 7, head: 9}, {layer: 5, head: 5}]}
    ask:
      when: after
      question: L8 H6 adds almost nothing to Mary's lead by itself. Yet patching it takes over half the lead away. How can that be?
      choices: [Later parts read it, Earlier parts read it, It is rounding]
      answer: 0
      why_not:
        - A layer can read only what earlier ones wrote.
        - Rounding is far too small for that.
      because: A contribution leaves that out.
    say: The four lit heads add little themselves, yet patching any one of them costs Mary more than patching L9 H9.
    recap: Patching finds heads that add little themselves, but steer later ones.
    claims:
      - {measure: contribution, layer: 8, head: 6, above: -0.1, below: 0.1}
      - {measure: contribution, layer: 8, head: 10, above: 0, below: 0.45}
      - {measure: contribution, layer: 7, head: 9, above: 0, below: 0.45}
      - {measure: contribution, layer: 5, head: 5, above: -0.1, below: 0.1}
      - {measure: patched, layer: 8, head: 6, below: 1.6}
      - {measure: patched, layer: 8, head: 10, below: 2}
      - {measure: patched, layer: 7, head: 9, below: 2}
      - {measure: patched, layer: 5, head: 5, below: 2}
      - {measure: patched, layer: 9, head: 9, above: 2}

  - title: Who talks to the output?
    picture: paths
    paths_to: output
    focus: {layer: 9, head: 9}
    say: >-
      We patch one head again, but hold every other head as it was, so none can pass the change on. L8 H6 now leaves the lead at ${far}. The name movers are what is left:
      L9 H9 takes it to ${left}.
    claims:
      - {name: left, measure: patched_paths, layer: 9, head: 9, below: 1}
      - {name: far, measure: patched_paths, layer: 8, head: 6, above: 2.9}

  - title: Who talks to the name movers?
    picture: paths
    paths_to: "query:9.9,9.6,10.0"
    focus: {layer: 8, head: 6}
    say: >-
      Now only the three name movers' queries hear the patched head: [[path patching]]. L8 H6 still takes the lead down to ${left}, but L5 H5 leaves it at ${far}: it
      works through other heads. Those that speak here are the S-inhibition heads. They say "not John".
    recap: Path patching finds which head talks to which.
    claims:
      - {name: left, measure: patched_paths, layer: 8, head: 6, below: 2.7}
      - {name: far, measure: patched_paths, layer: 5, head: 5, above: 3.2}

  - title: Where the clue travels
    picture: stream
    panels: [parts]
    focus: {layer: 9, query: 14}
    say: >-
      Here we patch one token's [[residual stream]] as it enters a layer. At first only the second John matters. By layer 9 it is
      mostly the last word. So layers 7 and 8 carry the clue there, in time for the name movers.
    claims:
      - {measure: patched_stream, layer: 7, keys: 10, below: -2}
      - {measure: patched_stream, layer: 7, keys: 14, above: 3}
      - {measure: patched_stream, layer: 9, keys: 10, above: 2}
      - {measure: patched_stream, layer: 9, keys: 14, below: -2}

  - title: Mute the strongest head
    picture: contributions
    panels: [parts, largest]
    input: "<|endoftext|>When John and Mary went to the shops, John gave the bag to"
    target: " Mary"
    against: " John"
    focus: {layer: 9, head: 9}
    interventions: [{do: mute, layer: 9, head: 9}]
    ask:
      step: 0
      question: Mary leads by 3.34, and L9 H9 adds 1.98 of that. We [[mute]] that head. What will her lead be?
      choices: [About 1.4, About 3, Below 0]
      answer: 1
      why_not:
        - That assumes that later heads do as before.
        - The other name movers still work.
      because: Later heads step in.
    say: It is ${left}. L10 H10 now adds ${backup}, up by ${rise}. L10 H0 adds more too, and L10 H7 pushes back less.
    recap: Muting a head that matters can cost little, since others step in.
    claims:
      - {name: left, measure: logit_difference, above: 2.8, below: 3.2}
      - {name: backup, measure: contribution, layer: 10, head: 10, above: 1}
      - {name: rise, measure: contribution, layer: 10, head: 10, minus: intact, above: 0.5}
      - {measure: contribution, layer: 10, head: 0, minus: intact, above: 0.3}
      - {measure: contribution, layer: 10, head: 7, minus: intact, above: 0.2}

  - title: Is zero a fair test?
    interventions: [{do: mean, layer: 9, head: 9}]
    say: >-
      Muting sets a head's output to zero, which later layers may never have met. Here L9 H9 gives its average over other sentences instead.
      The lead is ${left}, and the same heads step in. This was part of a [[circuit]], on one pair of sentences. Wang and others tried many, found 26 heads, and still left gaps.
    claims:
      - {name: left, measure: logit_difference, above: 2.7, below: 3.2}
      - {measure: contribution, layer: 10, head: 10, minus: intact, above: 0.4}
      - {measure: contribution, layer: 10, head: 0, minus: intact, above: 0.3}
