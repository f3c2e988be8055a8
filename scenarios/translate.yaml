title: Translation and word order
about: >-
  Small models translate toy sentences into French, where adjectives follow the noun, and Korean, where the verb comes
  last. Watch attention reorder the words, and see what an unknown word does.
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
# A state knows only the words so far. Without dropout, a few seeds learn to look elsewhere than at the word.
model: {kind: rnn, bidirectional: false, encoder_hidden: 64, dropout: 0.2}
train: {steps: 300, learning_rate: 0.01, schedule: cosine, eval_every: 25}   # the second slide stops at step 25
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
    panels: [answers]
    variant: french
    variants: [french]
    input: the red cat follows the shy cow
    say: >-
      Attention was invented for translation. This model must turn English into French, and each [[token]] is now a whole word.
      The sentences come from a few made-up rules. So far it writes nonsense.
    claims:
      - {measure: exact, below: 0.01}

  - title: Parts come right first
    step: 25
    panels: [measures]
    say: >-
      Read the first and third lines. After 25 steps, ${exact} of [[whole answers]] are right. But [[BLEU]], which gives credit for
      runs of one to four right words, is already ${bleu} out of 100.
    claims:
      - {measure: exact, below: 0.4}
      - {measure: bleu, above: 8}

  - title: Adjective and noun
    step: end
    view: heads
    zoom: grid
    panels: [attention]
    focus: {query: 1, key: top}
    hide: [weights]
    keep_hidden: [answer_key]
    point: {rows: [1, 2], columns: [1, 2]}
    ask:
      step: 25
      question: '"red cat" becomes "chat rouge", and "chat" means cat. After training, where will the rows of "chat" and "rouge" look?'
      choices: ['"red", then "cat"', '"cat", then "red"', Both at "red"]
      answer: 1
      why_not:
        - Then it would look at "red" to write the word for cat.
        - '"red" does not tell which animal it is.'
      because: It looks ahead for the noun, then back.
    say: '"chat" puts ${noun} on "cat", and "rouge" puts ${adjective} on "red".'
    recap: Attention can take the input in any order, so it can reorder words.
    claims:
      - {name: noun, measure: weight, queries: 1, keys: 2, above: 0.6}
      - {name: adjective, measure: weight, queries: 2, keys: 1, above: 0.6}
      - {measure: exact, above: 0.97}

  - title: Le or la
    picture: words
    focus: {query: 0, key: top}
    keep_hidden: [answer_key]
    ask:
      when: after
      question: 'French has two words for "the": "le chat", but "la vache". Here it writes "le". Why does it hardly look at "the"?'
      choices: [The noun picks le or la, It needs more training, '"the" is too short']
      answer: 0
      why_not:
        - It already gets nearly every sentence right.
        - Every word is one token, whatever its length.
      because: '"the" is the same for both.'
    say: It gives "the" ${article} and "cat" ${gender}. It looks at what helps, not at what a dictionary would pair.
    recap: A model looks at what helps it, which is not always the word that it is translating.
    claims:
      - {name: article, measure: weight, queries: 0, keys: 0, below: 0.2}
      - {name: gender, measure: weight, queries: 0, keys: 2, above: 0.6}

  - title: Korean
    picture: lines
    variant: korean
    variants: [korean]
    focus: {query: 4, key: top}
    hide: [weights]
    keep_hidden: [answer_key]
    point: {rows: 4}
    ask:
      when: after
      question: A second model has learned Korean, which puts the verb last. Where does it look to write its last word, 따라간다?
      choices: [At the start, At the end, In the middle]
      answer: 2
      why_not:
        - The start tells who acts, not what they do.
        - English ends with "cow", not with the verb.
      because: That is where English keeps its verb.
    say: 따라간다 puts ${verb} on "follows". Nobody gave it the rule.
    claims:
      - {name: verb, measure: weight, queries: 4, keys: 3, above: 0.6}
      - {measure: exact, above: 0.97}

  - title: Words with no partner
    picture: grid
    focus: {query: 1, key: top}
    point: {columns: [0, 4]}
    keep_hidden: [answer_key]
    say: >-
      Here is the Korean model's [[grid]]. Korean has no word for "the", and those two columns get little: ${unused} together, on average
      for each Korean word. Every row must sum to 1, but a column need not.
    claims:
      - {name: unused, measure: weight, queries: {from: 0, to: 4}, keys: [0, 4], below: 0.3}

  - title: A word that it does not know
    view: train
    panels: [answers]
    variant: small
    variants: [small]
    input: the red wolf follows the shy cow
    say: >-
      This French model has a [[vocabulary]] of only 18 words. It reads and writes any other, such as "wolf" in the marked line, as
      [[<unk>]]. It gets ${known} of sentences right if it knows every word, and ${unknown} if not.
    claims:
      - {name: known, measure: exact, subset: known, above: 0.97}
      - {name: unknown, measure: exact, subset: unknown, below: 0.01}

  - title: Writing the unknown word
    view: heads
    picture: grid
    zoom: grid
    panels: [attention]
    focus: {query: 1, key: top}
    point: {rows: 1}
    hide: [weights]
    keep_hidden: [answer_key]
    ask:
      when: after
      question: It cannot read "wolf", nor write the French for it. Where does it look as it writes <unk>?
      choices: [Everywhere alike, Where "wolf" stood, At "red"]
      answer: 1
      why_not:
        - It must still find out whether this noun is one that it knows.
        - '"red" does not tell which noun comes next.'
      because: To the model, <unk> is one more noun.
    say: That place gets ${source}.
    claims:
      - {name: source, measure: weight, queries: 1, keys: 2, above: 0.4}

  - title: The weights could rescue it
    picture: lines
    keep_hidden: [answer_key]
    say: >-
      Follow the thick line from the written <unk> back to the input. A program could find "wolf" there, and look it up in a dictionary.
      This one does not, but Luong and others gained 1.9 BLEU by replacing unknown words.
    recap: This model cannot write a word outside its vocabulary, but its weights show which word to look up.

  - title: Where it stops
    view: compare
    panels: [table]
    variant: french
    variants: [french, small]
    input: the red cat follows the shy cow
    say: >-
      See the BLEU column: ${full} with every word, and ${cut} with the small vocabulary. These are toy sentences.
      Real ones have many right translations, and good systems get far less.
    recap: BLEU gives partial credit. It nears 100 here only because the sentences are toys.
    claims:
      - {name: full, measure: bleu, above: 98}
      - {name: cut, measure: bleu, variant: small, above: 65, below: 92}
