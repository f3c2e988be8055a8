title: What a chat assistant is
about: >-
  A chat model is a language model that goes on with one long text. See that text, watch the answer come a token at a
  time, and find the heads that look back to your question.
model:
  kind: pretrained
  from: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
  chat: {system: Be brief.}
variants:
  new chat: {}
  later turn: {model: {chat: {system: Be brief., turns: [Tell me about Japan., It has many islands.]}}}
probes: ["What is the capital of France?", "What is its capital?"]

lesson:
  - title: A conversation is one text
    view: heads
    zoom: grid
    picture: words
    panels: [attention]
    variant: new chat
    input: What is the capital of France?
    focus: {layer: 23, head: 4, query: 23, key: top}
    say: >-
      You type a question. The model reads all of this. A [[chat template]] puts a standing order first ("system"), then your turn ("user"), each between markers.
      It ends by opening the assistant's turn, and leaves that empty. The colours show where one head looks.
    recap: A chat is one text, with markers that say who speaks.

  - title: It goes on with that text
    view: generate
    panels: [answer, next_token]
    position: 0
    say: >-
      SmolLM2 is a small [[language model]], which was trained further on such conversations. So the likeliest way to go on is an answer. It gives "The" ${first}.
      Press → to see each later token chosen.
    claims:
      - {name: first, measure: top_probability, above: 0.9}

  - title: How does it stop?
    position: 7
    ask:
      step: 0
      question: The answer is complete after "Paris." What makes the model stop?
      choices: [A limit on length, It predicts a marker, It sees the full stop]
      answer: 1
      why_not:
        - There is a limit, but this answer is far shorter.
        - Long answers have many full stops.
      because: The end of a turn is a token like any other.
    say: It gives <|im_end|> ${end}, and the program round it stops there.
    recap: The answer comes a token at a time, until the model predicts the end of its turn.
    claims:
      - {name: end, measure: top_probability, above: 0.5}

  - title: Looking back at the question
    view: heads
    zoom: grid
    picture: words
    panels: [attention]
    target: The capital of France is Paris.
    focus: {layer: 22, head: 4, query: 26, key: 16}
    say: >-
      The model has written "The capital of", and must go on. From that "of", head 4 of layer 22 puts ${back} of its weight on "France" in your
      question. Attention is the only way from the answer to what you asked.
    recap: Heads look back from the answer to the question.
    claims:
      - {name: back, measure: weight, queries: 26, keys: 16, above: 0.7}

  - title: Which head brings the country?
    view: why
    zoom: heads
    picture: patches
    panels: [parts, largest]
    position: 3
    against: " Spain"
    patch_from: What is the capital of Spain?
    focus: {layer: 23, head: 4}
    say: >-
      Here "France" leads "Spain" by ${lead}. Give one head its output from a question about Spain, which is [[patching]]. Most heads change nothing.
      L23 H4 alone takes the lead down to ${left}.
    claims:
      - {name: lead, measure: logit_difference, above: 10}
      - {name: left, measure: patched, layer: 23, head: 4, below: 6}

  - title: Does it remember?
    view: heads
    zoom: grid
    picture: words
    panels: [attention]
    variant: later turn
    input: What is its capital?
    position: 0
    focus: {layer: 23, head: 4, query: 42, key: 14}
    hide: [weights]
    ask:
      when: after
      question: In a later turn we ask "What is its capital?". Where does the model keep what "its" means?
      choices: [In its weights, In a memory of its own, In the text]
      answer: 2
      why_not:
        - A chat changes no weight.
        - Its only store is the cache, which is worked out from the text.
      because: Every earlier turn is read again.
    say: L23 H4 puts ${back} on "Japan", two turns back. What is cut from the text is forgotten.
    recap: A model remembers a chat only because the whole of it is read again.
    claims:
      - {name: back, measure: weight, queries: 42, keys: 14, above: 0.8}

  - title: The same question, with and without
    view: generate
    panels: [answer, next_token]
    say: >-
      With the earlier turns in its text, it answers about Japan. Press v for the same question in a new chat, or / to ask your own.
      Large assistants work in this way too, with far more layers and training.
