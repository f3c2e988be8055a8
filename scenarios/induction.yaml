title: Induction heads
about: >-
  Two attention layers learn to copy by look-up: find this token earlier, and write what came after it. Follow
  the chain of heads that does it, cut it, and try it with one layer.
task: {kind: copy, symbols: 32, distinct: true, length: [4, 16]}
model:
  kind: transformer
  encoder_layers: 0         # decoder-only
  decoder_layers: 2
  d_ff: 0                   # attention only
  norm: pre
  positions: learned
train: {steps: 600, optimizer: adamw, learning_rate: 0.003, weight_decay: 0.3, warmup: 50, schedule: cosine}
variants:
  two-layers: {}
  one-layer: {model: {decoder_layers: 1, heads: 8, d_k: 16, d_v: 16}}   # the same eight heads, side by side
probes: [hdkapcm, tgbxkd, cjfwapelshnoq]

lesson:
  - title: Copying by look-up
    step: 0
    view: heads
    picture: words
    panels: [attention]
    variant: two-layers
    input: hdkapcm
    position: 3
    focus: {layer: 1, query: 11, key: top}
    keep_hidden: [answer_key, muted]
    say: >-
      A decoder with two layers of four heads reads hdkapcm and <eos>, and must write it again. Here its copy has reached [k]. No letter comes
      twice in a string. The model is untrained, so its weights mean nothing yet.
    claims:
      - {measure: exact, below: 0.05}
      - {measure: contribution, layer: 1, above: -2, below: 2}

  - title: It clicks
    step: 300
    view: train
    panels: [curves]
    chart: {measure: exact, by: step}
    say: >-
      The chart shows the share of unseen strings that it copies without a slip. At first there are none. By step 300 that has jumped to
      ${exact}: the model has found a rule. Let us finish training, and look for it.
    claims:
      - {measure: exact, above: 0.85}
      - {measure: contribution, layer: 1, above: 4}

  - title: Where does it look?
    step: end
    view: heads
    picture: words
    panels: [attention]
    focus: {layer: 1, head: {most: induction}, query: 11, key: top}
    hide: [weights]
    keep_hidden: [answer_key, muted]
    ask:
      step: 0
      question: The copy has reached [k], and the grey letters are still to be written. Once trained, where in the input will the upper layer, layer 1, look from there?
      choices: [At the earlier k, At the a after it, At the d before it]
      answer: 1
      why_not:
        - That would fetch a k, which it has already.
        - The d has been written already.
      because: It must fetch the letter to write.
    say: This head puts ${next} there. Find this token earlier, and look at what followed it. A head with that rule is an [[induction head]].
    recap: An induction head finds an earlier copy of the present token, and looks at what followed it.
    claims:
      - {name: next, measure: weight, queries: 11, keys: 4, above: 0.6}
      - {measure: induction, above: 0.7}

  - title: Who writes the a?
    view: why
    picture: contributions
    panels: [parts]
    focus: {layer: 1, head: {most: induction}}
    say: >-
      Before it writes, the model gives each letter a number, its [[logit]]. That of the a is ${lead} above the average. Each cell is one head's share of that lead, its
      [[contribution]]; ours is in brackets. The heads of layer 1 (L1) add ${upper}, and those of L0 almost nothing.
    claims:
      - {name: lead, measure: logit_difference, above: 6}
      - {name: upper, measure: contribution, layer: 1, above: 6}
      - {measure: contribution, layer: 0, above: -1, below: 1}

  - title: It came with the jump
    panels: [curves]
    say: >-
      Here is our induction head's contribution through training, ending at ${adds}. The climb is where the look-up formed, at about
      the steps where the right answers jumped. But how does the a know that it follows a k?
    claims:
      - {name: adds, measure: contribution, layer: 1, head: {most: induction}, above: 0.3}

  - title: The layer below
    view: heads
    picture: words
    panels: [attention]
    focus: {layer: 0, head: {most: previous_token}, query: 4, key: 3}
    keep_hidden: [answer_key, muted]
    say: >-
      This head of layer 0 tends to look one place back. Here the a takes in some of the k, so its vector now says "I come after k".
      Layer 1 makes the a's key from that, and the later k's query matches it.
    recap: An earlier layer tells each token what came before it. The induction head makes its keys from that.
    claims:
      - {measure: previous_token, layer: 0, above: 0.25}
      - {measure: weight, queries: 4, keys: 3, above: 0.25}

  - title: Mute the layer below
    focus: {layer: 1, head: {most: induction}, query: 11, key: 4}
    keep_hidden: [answer_key, muted]
    interventions: [{do: mute, layer: 0}]
    ask:
      step: end
      question: Here is the induction head again. We [[mute]] all of layer 0, and leave this head alone. Where will it look?
      choices: [It loses its place, Still at the a, One letter further on]
      answer: 0
      why_not:
        - Its matrices are the same, but the a's vector no longer mentions k.
        - No letter now knows what it follows.
      because: No key says "I come after k" any more.
    say: The rule is gone, and ${left} of unseen strings are copied right.
    claims:
      - {measure: induction, layer: 1, below: 0.3}
      - {name: left, measure: exact, below: 0.05}

  - title: They work together
    view: why
    picture: contributions
    panels: [parts]
    focus: {layer: 1, head: {most: induction}}
    interventions: [{do: patch, layer: 0, from: hdpakcm}]
    say: >-
      Now we fool layer 0. We [[patch]] in what it gives for another string, hdpakcm, so it tells the a "you come after p". Layer 1 is untouched, yet it misses the a, and its row
      now adds up to ${upper}. So layer 0 steers layer 1. Such a team is a [[circuit]].
    recap: A head can add almost nothing to the answer itself, and still steer the heads that do.
    claims:
      - {name: upper, measure: contribution, layer: 1, below: 4}
      - {measure: contribution, layer: 1, minus: intact, below: -4}

  - title: One head can be spared
    view: train
    panels: [answers]
    interventions: [{do: mute, layer: 1, head: {most: induction}}]
    say: >-
      Now layer 0 is back to normal, and we mute the best induction head itself. Yet ${spared} of copies are right: other heads of layer 1 have
      learned the same rule. A head can do a job and still not be needed.
    claims:
      - {name: spared, measure: exact, above: 0.6}

  - title: Side by side
    view: flow
    picture: wirings
    panels: [map]
    phase: context
    point: {boxes: [self_attention]}
    ask:
      step: 0
      question: The model on the right also has eight heads, but all in one layer. After the same training, how many strings will it copy?
      choices: [Nearly all, About three quarters, Under half]
      answer: 2
      why_not:
        - Heads of one layer cannot read what the others write.
        - Without the look-up, it has little but position to go by.
      because: A key in the first layer knows only its own letter and position.
    say: One layer gets ${one} of whole answers right, and two layers get ${two}.
    recap: So the look-up takes two layers. More heads in one layer do not replace them.
    claims:
      - {name: one, measure: exact, variant: one-layer, below: 0.4}
      - {measure: induction, variant: one-layer, below: 0.4}
      - {name: two, measure: exact, variant: two-layers, above: 0.97}

  - title: What one layer can copy
    view: compare
    panels: [curves]
    chart: {measure: exact, by: length}
    say: >-
      The chart splits those results by length. One layer copies some short ones, where position is guide enough, and almost none of 12
      letters or more. The look-up works at every length shown.
    claims:
      - {measure: exact, variant: one-layer, length: {from: 12, to: 16}, below: 0.05}
      - {measure: exact, variant: two-layers, length: {from: 12, to: 16}, above: 0.9}

  - title: Where it stops
    view: heads
    picture: words
    panels: [attention]
    input: cjfwapelshnoq
    focus: {layer: 1, head: {most: induction}, query: 21, key: top}
    keep_hidden: [muted]
    say: >-
      Large language models have such heads too. Olsson and others (2022) propose that they do most of a model's learning from the text in
      front of it. For large models that is a hypothesis. Here you saw only copying.
