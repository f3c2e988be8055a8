title: Why divide by √d_k
about: >-
  Long queries and keys make large scores. Two Transformers start from the same numbers, and only one divides
  its scores by the square root of the keys' width, √d_k. See what that does to softmax, and to learning.
task: {kind: reverse}
model:
  kind: transformer
  encoder_layers: 1
  decoder_layers: 1
  d_model: 128
  heads: 1                  # so d_k is 128
train: {steps: 600, learning_rate: 0.003, warmup: 50, schedule: cosine}
variants:
  scaled: {}
  unscaled: {model: {scale: false}}
probes: [hdkapcm, gbkd, cjfapelhno]

lesson:
  - title: A sum of 128 products
    step: 0
    view: scores
    panels: [table]
    variant: unscaled
    input: hdkapcm
    focus: {site: encoder, query: 2, key: top}
    say: >-
      By hand, a key had 3 numbers. In this untrained Transformer it has 128. That width is called d_k. So each [[score]] is a sum of 128
      random products. In the "score" column, see how far apart they lie.

  - title: How large is such a sum?
    ask:
      when: after
      question: >-
        Random terms partly cancel: add n of them, each about 1 or −1, and the sum is typically √n away from 0. About how far is that
        for 128 products?
      number: 11.3
      tolerance: 0.4
      because: √128 = 11.3. That is √d_k.
    say: The wider the keys, the further apart the scores. And in [[softmax]], a lead of only 4 is a factor of 55.
    recap: A score is a sum of d_k products, so its size grows as √d_k.

  - title: Sure of itself, for no reason
    view: heads
    zoom: grid
    panels: [attention]
    say: >-
      Here are all that head's weights. In most rows one key takes nearly everything: softmax is saturated. The model has learned nothing
      yet, so these firm choices are random.
    claims:
      - {measure: top_weight, site: encoder, above: 0.7}

  - title: The same model, scaled
    variant: scaled
    say: >-
      This twin has the very same queries and keys, but divides each score by √128. That is [[scaling]]. Now many keys get a share of
      each row.
    recap: Dividing by √d_k undoes that growth, so the weights start soft.
    claims:
      - {measure: top_weight, site: encoder, below: 0.45}

  - title: Train both
    step: end
    view: compare
    panels: [curves, table]
    chart: {measure: exact, by: step}
    focus: {site: cross, query: 0, key: top}
    ask:
      step: 0
      question: Both now learn to reverse strings. The chart will show the share of whole answers right. How will the unscaled one end?
      choices: [Ahead, Level with its twin, Far behind]
      answer: 2
      why_not:
        - Its choices are firm, but they are the wrong ones.
        - It could learn smaller queries, but here it does not.
      because: Its softmax stays saturated.
    say: The scaled model reverses ${good} of strings, and the unscaled one ${bad}.
    claims:
      - {name: good, measure: exact, variant: scaled, above: 0.85}
      - {name: bad, measure: exact, variant: unscaled, below: 0.1}

  - title: Sharp, and wrong
    view: heads
    zoom: grid
    panels: [attention]
    variant: unscaled
    say: >-
      This is the unscaled model's cross attention after training. Dots mark the [[right place]]. Each row still bets everything on one
      key, and mostly not on the dot.
    claims:
      - {measure: top_weight, site: cross, above: 0.9}
      - {measure: alignment, site: cross, below: 0.35}

  - title: Why it is stuck
    ask:
      when: after
      question: >-
        Training works by small nudges. Say that one score leads the right key's by 20, and a nudge cuts the lead to 19. What is the right
        key's weight now?
      choices: [Still almost 0, About 0.05, About a half]
      answer: 0
      why_not:
        - Weights follow e to the score, and e to the 19 is over 100 million.
        - That would take equal scores.
      because: It is under one in 100 million.
    say: The nudge changes almost nothing, so training cannot tell that it helped. The [[gradient]], its guide, is almost 0.
    recap: A saturated softmax hardly moves when a score does, so training has little to go by.

  - title: Sharp, and right
    variant: scaled
    panels: [attention, measures]
    say: >-
      The scaled model started soft, so every nudge counted. It has sharpened where that helps: on unseen strings, ${right} of this head's
      weight is on the right place.
    claims:
      - {name: right, measure: alignment, site: cross, above: 0.6}

  - title: Where it stops
    view: compare
    panels: [curves]
    variant: unscaled
    chart: {measure: top_weight, by: step}
    say: >-
      The chart shows a row's largest weight, on average. Unscaled, it starts high and stays there. But one head that is 128 numbers wide is a harsh case.
      The Transformer's authors gave saturation as a suspicion, not as the known cause.
    claims:
      - {measure: top_weight, above: 0.9}
