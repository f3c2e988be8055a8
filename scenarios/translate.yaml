title: Translation and word order
about: >-
  Toy grammars for English to French, where adjectives follow the noun, and English to Korean, where the verb
  comes last. The grid shows the reordering. Also BLEU, and what a small vocabulary does.
task:
  kind: grammar
  # Each rule lists equally likely [source, target] pairs. A <slot> is the same draw on both sides.
  rules:
    sentence: [["<phrase:1> <verb> <phrase:2>", "<phrase:1> <verb> <phrase:2>"]]
    phrase:
      - [the <masculine>, le <masculine>]
      - [the <feminine>, la <feminine>]
      - [the <adjective> <masculine>, le <masculine> <adjective>]
      - [the <adjective> <feminine>, la <feminine> <adjective>]
    masculine: [[cat, chat], [dog, chien], [fox, renard], [rabbit, lapin], [<rare_m>, <rare_m>]]
    feminine: [[cow, vache], [mouse, souris], [frog, grenouille], [goat, chèvre], [<rare_f>, <rare_f>]]
    rare_m: [[wolf, loup], [duck, canard], [pig, cochon]]
    rare_f: [[turtle, tortue], [whale, baleine], [hen, poule]]
    adjective: [[red, rouge], [yellow, jaune], [sad, triste], [shy, timide]]
    verb: [[sees, voit], [follows, suit], [finds, trouve], [likes, aime], [loves, aime]]
model: {kind: rnn, bidirectional: false, encoder_hidden: 64}   # a state knows only the words so far
train: {steps: 300, learning_rate: 0.01, schedule: cosine}
variants:
  french: {}
  korean:
    model: {bidirectional: true, encoder_hidden: 32}
    task:
      rules:
        sentence: [["<phrase:1> <verb> <phrase:2>", "<phrase:1>가 <phrase:2>를 <verb>"]]
        phrase:
          - [the <noun>, <noun>]
          - [the <adjective> <noun>, <adjective> <noun>]
        noun: [[cat, 고양이], [dog, 개], [fox, 여우], [rabbit, 토끼], [cow, 소], [mouse, 쥐],
               [frog, 개구리], [goat, 염소], [wolf, 늑대], [duck, 오리], [turtle, 거북이], [whale, 고래]]
        adjective: [[red, 빨간], [yellow, 노란], [sad, 슬픈], [shy, 수줍은]]
        verb: [[sees, 본다], [follows, 따라간다], [finds, 찾는다], [likes, 좋아한다], [loves, 사랑한다]]
  small: {task: {vocabulary: 18}}   # French again; the six rare nouns read as <unk>
probes:
  - the red cat follows the shy cow
  - the frog sees the yellow dog
  - the sad goat finds the fox

lesson:
  - title: Words as tokens
    step: 0
    view: train
    variant: french
    variants: [french]
    input: the red cat follows the shy cow
    say: >-
      Each token is now a word, and the sentences come from a small grammar. This one should become
      "le chat rouge suit la vache timide".

  - title: BLEU
    step: 25
    chart: {measure: bleu, by: step}
    say: >-
      Early on, only ${exact} of sentences are wholly right, but parts of them are. BLEU counts matching runs of
      one to four words, from 0 to 100. It is ${bleu} already.
    claims:
      - {measure: exact, below: 0.4}
      - {measure: bleu, above: 8}

  - title: Adjective and noun
    hide: [answer_key]
    step: end
    view: heads
    zoom: grid
    focus: {query: 1, key: 2}
    ask:
      question: '"red cat" becomes "chat rouge". What will the grid show there?'
      choices: [A straight diagonal, A small cross]
      answer: 1
      because: The model looks ahead for the noun, then back.
    say: '"chat" puts ${noun} on "cat", and "rouge" puts ${adjective} on "red". ${exact} of sentences are right.'
    claims:
      - {name: noun, measure: weight, queries: 1, keys: 2, above: 0.6}
      - {name: adjective, measure: weight, queries: 2, keys: 1, above: 0.6}
      - {measure: exact, above: 0.97}

  - title: Le or la
    focus: {query: 0, key: 2}
    ask:
      when: after
      question: The selected row writes "le". Why does it not look at "the"?
      choices: [It is undertrained, The noun decides between le and la]
      answer: 1
      because: '"the" has no gender.'
    say: >-
      It gives "the" ${article} and "cat" ${gender}. Attention goes to what is useful, which is not always
      the word that a dictionary would pair.
    claims:
      - {name: article, measure: weight, queries: 0, keys: 0, below: 0.2}
      - {name: gender, measure: weight, queries: 0, keys: 2, above: 0.6}

  - title: Korean
    variant: korean
    variants: [korean]
    focus: {query: 4, key: 3}
    ask:
      question: Korean says "red cat, shy cow, follows". Where will the row for its last word look?
      choices: [At the last English word, Back at the middle]
      answer: 1
      because: That is where the English verb is.
    say: 따라간다 puts ${verb} on "follows". Nobody gave it the rule, and it gets ${exact} right.
    claims:
      - {name: verb, measure: weight, queries: 4, keys: 3, above: 0.6}
      - {measure: exact, above: 0.97}

  - title: Words with no partner
    focus: {query: 1, key: 2}
    say: >-
      Korean has no "the", and those two columns get only ${unused} of a row. The endings 가 and 를 mark subject and
      object. English marks them by order alone.
    claims:
      - {name: unused, measure: weight, queries: {from: 0, to: 4}, keys: [0, 4], below: 0.3}

  - title: A small vocabulary
    view: train
    variant: small
    variants: [french, small]
    input: the red wolf follows the shy cow
    ask:
      question: A second French model keeps only the 18 commonest words, so "wolf" reads as <unk>. Can attention bring it back?
      choices: ["Yes", "No"]
      answer: 1
      because: The word is gone before the encoder sees it.
    say: Sentences of known words are ${known} right; those with an <unk>, ${unknown}.
    claims:
      - {name: known, measure: exact, subset: known, above: 0.97}
      - {name: unknown, measure: exact, subset: unknown, below: 0.01}

  - title: Where it stops
    view: compare
    variant: french
    input: the red cat follows the shy cow
    say: >-
      BLEU is ${full} with every word and ${cut} without the rare ones. Scores like these need a toy grammar.
      Real sentences have many right translations, and good systems score far lower.
    claims:
      - {name: full, measure: bleu, above: 98}
      - {name: cut, measure: bleu, variant: small, above: 65, below: 92}
