# term: the field's word · plain: ours · also: other spellings that a slide may mark
- term: attention
  plain: looking at the other words
  means: >-
    A way for one position to gather what it needs from others. It scores each of them, turns the scores into weights,
    and takes the weighted blend of their values.
- term: query
  plain: what a word is looking for
  also: [queries]
  means: >-
    A list of numbers made from the word that is asking. It is compared with every key.
- term: key
  plain: what a word is found by
  means: >-
    A list of numbers made from a word that can be looked at. The better it matches the query, the higher that word's
    score.
- term: value
  plain: what a word hands over
  means: >-
    A list of numbers made from a word that can be looked at. Values are what gets blended; keys only decide how much of
    each.
- term: score
  plain: how well a key matches
  also: [attention score]
  means: >-
    One number for a query and a key, most often their dot product. It can be any size, and below 0.
- term: dot product
  plain: multiply place by place, and add
  means: >-
    For (1, 2) and (3, 4) it is 1×3 + 2×4 = 11. It is large when two arrows are long and point the same way.
- term: softmax
  plain: scores into shares
  means: >-
    Takes e to the power of each score, and divides by the total. The results are above 0 and sum to 1, and the highest
    score gets the most.
- term: weight
  plain: a word's share of the attention
  also: [attention weight]
  means: >-
    From 0 to 1. One query's weights sum to 1. They show where a model looks; only an intervention shows whether that
    matters.
- term: context
  plain: the blend of the values
  also: [context vector]
  means: >-
    The sum of every value times its weight: what attention hands back to the word that asked.
- term: vector
  plain: a list of numbers
  means: >-
    Two numbers can be drawn as an arrow or a point. Longer lists are drawn as a strip: blue below 0, orange above.
- term: matrix
  plain: a table of numbers
  also: [matrices]
  means: >-
    A vector times a matrix is a new vector: one dot product with each column. Training finds the matrices that make
    queries, keys and values.
- term: token
  plain: a piece of text
  means: >-
    What the model reads and writes one at a time: here a character or a word.
- term: embedding
  plain: a token's own numbers
  means: >-
    The vector that a token starts as. Training finds one for each token.
- term: "<eos>"
  plain: the end mark
  also: [eos, end mark]
  means: >-
    A token added after the last real one. A model writes it to say that it has finished. Where room is short it is
    drawn as ¶.
- term: "<sos>"
  plain: the start mark
  also: [sos, start mark]
  means: >-
    A token put before the first real one, so that a model has something to read before it has written anything. Drawn
    as » where room is short.
- term: "<unk>"
  plain: an unknown word
  also: [unk, unknown word]
  means: >-
    Stands for any token that is not in the vocabulary. The model cannot tell one from another.
- term: padding
  plain: filler
  also: ["<pad>", pad]
  means: >-
    Tokens that fill a short example out to the length of the longest in its batch. A mask keeps attention off them.
- term: vocabulary
  plain: the tokens that a model knows
  means: >-
    Made from the training examples. Anything else becomes <unk>.
- term: model
  plain: a function with numbers to tune
  means: >-
    Here it reads tokens, and gives a probability for each token that could come next.
- term: parameter
  plain: a number that training tunes
  means: >-
    The entries of a model's matrices and embeddings. Papers also call them weights; here a weight is always
    attention's.
- term: training
  plain: learning from examples
  also: [train, trained]
  means: >-
    Showing a model examples, and nudging its parameters so that the right answers become more likely.
- term: step
  plain: one nudge
  also: [training step]
  means: >-
    One round of training: take a batch, measure the loss, and move every parameter a little.
- term: batch
  plain: the examples of one step
  also: [batches]
  means: >-
    They are worked on together, and their errors are averaged.
- term: loss
  plain: how wrong it is
  also: [cross-entropy]
  means: >-
    Minus the log of the probability given to the right token, averaged. 0 is perfect, and training pushes it down.
- term: gradient
  plain: which way to nudge
  means: >-
    For each number, how much the loss would rise if that number rose. Training moves against it.
- term: learning rate
  plain: the size of a nudge
  also: [warmup]
  means: >-
    It often starts small and rises (warmup), and then falls as training ends.
- term: validation set
  plain: unseen examples
  also: [validation, unseen]
  means: >-
    Examples that are kept out of training, so that a figure measured on them is not mere memory.
- term: exact match
  plain: whole answers right
  also: [whole answers, exact]
  means: >-
    The share of unseen examples where every token is right, with the model writing on its own.
- term: BLEU
  plain: partial credit
  means: >-
    From 0 to 100: how many runs of one to four tokens an answer shares with the right one. The usual figure for
    translation.
- term: teacher forcing
  plain: fed the right answer so far
  also: [true prefix]
  means: >-
    In training a model predicts each token after reading the right ones before it, whatever it would have written
    itself.
- term: probe
  plain: an input to watch
  means: >-
    An input that the screen follows as the model learns. It is never trained on.
- term: alignment
  plain: where each output comes from
  also: [right place, answer key]
  means: >-
    For a made-up task we know the right place in the input for each output token. Dots mark it. It is never trained on.
- term: attention grid
  plain: all the weights at once
  also: [grid, attention matrix, heat map]
  means: >-
    A row for each query and a column for each key. Each row sums to 1.
- term: encoder
  plain: the part that reads
  means: >-
    Turns the input into one vector for each token.
- term: decoder
  plain: the part that writes
  means: >-
    Writes the answer a token at a time, from what it has written so far and what attention brings it.
- term: RNN
  plain: a model that reads in order
  also: [recurrent, recurrence, GRU, LSTM, cell]
  means: >-
    A recurrent network updates one vector, its state, token by token. GRU and LSTM are two kinds of update, or cell.
- term: hidden state
  plain: a running summary
  also: [state]
  means: >-
    The vector that an RNN carries from token to token. On the map, h is the encoder's and s is the decoder's.
- term: bottleneck
  plain: one vector for everything
  means: >-
    Without attention, all that a decoder knows of the input must fit in one vector of fixed size.
- term: additive score
  plain: Bahdanau's score
  also: [additive]
  means: >-
    A small network in place of a dot product: v·tanh(query + key). Luong calls it concat.
- term: input feeding
  plain: remembering where it looked
  means: >-
    In Luong's wiring, the last step's attention vector goes into the next step's cell.
- term: attention vector
  plain: context and state, combined
  means: >-
    In Luong's wiring, a layer joins the context with the decoder's state. The result predicts the token.
- term: Transformer
  plain: a model made of attention
  means: >-
    It has no recurrence. Each layer is attention and a small network, and all tokens go through at once.
- term: layer
  plain: one round of the work
  means: >-
    In a Transformer: attention, then a feed-forward network. Layers are stacked, and counted from 0.
- term: head
  plain: one attention among several
  also: [multi-head]
  means: >-
    A layer runs several attentions side by side, each with its own queries, keys and values, and joins their contexts.
- term: self-attention
  plain: a text looking at itself
  means: >-
    Queries, keys and values all come from the same tokens.
- term: cross attention
  plain: the output looking at the input
  also: [cross]
  means: >-
    Queries come from the decoder. Keys and values come from the encoder.
- term: mask
  plain: what may not be looked at
  also: [causal mask, masked]
  means: >-
    Sets some scores to minus infinity, so that their weights are 0. A causal mask hides every later token.
- term: residual stream
  plain: each token's running vector
  also: [residual, residual connection]
  means: >-
    Every part of a Transformer reads from it and adds its result back, so nothing has to be copied along.
- term: feed-forward
  plain: a small network for each token
  also: [MLP]
  means: >-
    Two matrices with a bend between them. It works on one token at a time, on what attention has gathered.
- term: layer norm
  plain: keeping numbers a steady size
  also: [norm]
  means: >-
    Shifts and scales one token's vector so that its numbers have a set mean and spread.
- term: positional encoding
  plain: where a token stands
  also: [position]
  means: >-
    A vector for each position, added to the embedding. Without it, attention cannot tell the order of the tokens.
- term: scaling
  plain: dividing scores by √width
  also: [scaled dot product]
  means: >-
    Wider vectors give larger dot products. Dividing the scores makes the weights more even; the divisor is a
    temperature.
- term: temperature
  plain: a divisor before softmax
  means: >-
    Above 1 it evens the shares out, and below 1 it sharpens them. It can divide attention's scores, or the logits that
    a token is sampled from.
- term: length penalty
  plain: a fair chance for long answers
  means: >-
    Every token multiplies an answer's probability by less than 1, so a beam favours short ones. The penalty divides
    the log probability by a number that grows with the length.
- term: entropy
  plain: how spread out the weights are
  means: >-
    0 when one key has all the weight, and largest when all have the same.
- term: logit
  plain: a score for a next token
  means: >-
    The model's last layer gives one for each token of the vocabulary. Softmax turns them into probabilities.
- term: ablation
  plain: switching a part off
  also: [mute, muted, intervention]
  means: >-
    Muting a head sets its context to zero. If answers get worse, the head mattered.
- term: induction head
  plain: find it, and copy what followed
  also: [induction]
  means: >-
    Looks for an earlier copy of the present token, and attends to the token after that one.
- term: dropout
  plain: random gaps in training
  means: >-
    Sets some numbers to zero at each step, so that a model cannot lean on any one of them.
- term: label smoothing
  plain: never quite sure
  means: >-
    Training aims at a little less than probability 1 for the right token, and spreads the rest.
- term: weight tying
  plain: one table, used twice
  also: [tying]
  means: >-
    The embeddings of the output tokens also serve as the last layer.
- term: gradient clipping
  plain: a cap on the nudge
  also: [clipping]
  means: >-
    If a step's gradient is longer than a limit, it is shortened to that limit.
- term: seed
  plain: where the randomness starts
  means: >-
    Decides the starting parameters and the order of the examples. The same seed gives the same run.
- term: variant
  plain: one of several models
  also: [fork]
  means: >-
    A scenario can train several side by side. A fork is a variant that branches off a run at some step.
- term: tanh
  plain: a squashing curve
  means: >-
    Bends any number into the range −1 to 1. Far from 0 it is nearly flat, or saturated, as softmax is for scores that lie far apart,
    and there hardly any gradient gets through.
- term: tensor
  plain: a block of numbers
  also: [shape, axis]
  means: >-
    Its shape lists how far it runs along each axis: [3, 13, 64] is 3 examples of 13 tokens with 64 numbers each.
- term: memory
  plain: what the encoder leaves
  means: >-
    One vector for each input token. The decoder's attention makes its keys and values from them.
- term: d_k
  plain: the width of a query
  also: [d_model]
  means: >-
    How many numbers a query or a key has in one head. d_model is how many each token has between the layers.
- term: decoder-only
  plain: one stack, as in GPT
  means: >-
    A Transformer with no encoder. It reads the input and its own answer as one sequence, always under the causal mask.
- term: language model
  plain: a predictor of the next token
  also: [language models]
  means: >-
    A model that reads text so far, and gives every token a probability of coming next.
- term: greedy
  plain: always the likeliest token
  means: >-
    Generating by taking the likeliest token each time. It never looks back, and always gives the same answer.
- term: sampling
  plain: drawing a token by chance
  also: [sample, samples, sampled]
  means: >-
    Generating by drawing each token at random, in proportion to its probability.
- term: top-k
  plain: only the k likeliest
  means: >-
    Before sampling, all tokens but the k likeliest are left out.
- term: top-p
  plain: only the likeliest that add up to p
  also: [nucleus]
  means: >-
    Before sampling, only the fewest likeliest tokens whose probabilities reach p are kept.
- term: beam search
  plain: keeping several answers going
  also: [beam]
  means: >-
    After each token it keeps the few likeliest answers so far, and in the end gives the best finished one.
- term: perplexity
  plain: how many tokens it wavers among
  means: >-
    e to the loss. A perplexity of 4 is as unsure as a choice among 4 equally likely tokens.
- term: rotary positions
  plain: position as a turn
  also: [rope]
  means: >-
    Pairs of numbers in each query and key are turned by an angle that grows with position. A score then depends on how far
    apart they are.
- term: ALiBi
  plain: a penalty for distance
  means: >-
    Each head takes its own slope × the distance off every score.
- term: KV cache
  plain: keys and values kept for later
  also: [cache]
  means: >-
    Earlier tokens' keys and values do not change, so a model that generates keeps them, and computes only the new token's.
- term: grouped-query attention
  plain: heads that share keys and values
  also: [shared keys]
  means: >-
    Each head has its own query, but a group of heads has one set of keys and values. The cache shrinks.
- term: sliding window
  plain: seeing only the nearest tokens
  also: [window]
  means: >-
    A query sees only keys fewer than some number of positions away.
- term: linear attention
  plain: attention without softmax
  means: >-
    A score is a product of positive numbers, divided by the sum of all. Every key and value then folds into running sums of
    fixed size.
- term: overfitting
  plain: learning the examples by heart
  also: [overfit, overfits]
  means: >-
    Doing well on the training examples, and badly on new ones.
- term: weight decay
  plain: shrinking every parameter a little
  means: >-
    Each step pulls the parameters towards 0, so a solution with smaller numbers is favoured.
- term: grokking
  plain: understanding long after memorising
  also: [grok, groks]
  means: >-
    A model that has long known its training examples by heart suddenly gets new ones right too.
- term: pretrained
  plain: trained by others, on much text
  also: [pretrained model]
  means: >-
    A model whose parameters were learned elsewhere and published. It can be run as it is, or fine-tuned.
- term: subword
  plain: a piece of a word
  also: [subwords]
  means: >-
    A token that is a common word, or a part of a rarer one. A space belongs to the token after it.
- term: attention sink
  plain: where a head looks when it has nothing to find
  also: [sink]
  means: >-
    Weights must add up to 1, so an idle head parks them, usually on the first token, whose value adds little.
- term: masked language model
  plain: a filler of gaps
  means: >-
    A model that reads a whole text with some tokens hidden, and predicts those.
- term: logit difference
  plain: how far one token's score is ahead
  means: >-
    One token's logit minus another's. At 0 they are equally likely, and each 1 more makes the first 2.7 times as likely.
- term: direct contribution
  plain: what a part adds to the answer
  also: [contribution, contributions]
  means: >-
    A part's output, carried straight to the logits. It leaves out what the part does by way of later layers.
- term: logit lens
  plain: the answer so far
  also: [lens]
  means: >-
    The last norm and the output layer, applied after an earlier layer.
- term: activation patching
  plain: swapping in a part from another text
  also: [patching, patch, patched]
  means: >-
    One value of the pass is replaced by its value on another text. If the answer changes, that value carried the
    difference.
- term: circuit
  plain: heads that do one job together
  means: >-
    A few parts of a model, each reading what earlier ones wrote, that together explain one behaviour.
- term: online softmax
  plain: softmax in pieces
  means: >-
    Softmax worked out a few scores at a time. It keeps the top score and the total so far, and shrinks the total when
    the top rises. The answer is the same.
- term: FlashAttention
  plain: attention with no grid in memory
  means: >-
    A way to compute attention a block of keys at a time, with an online softmax. It works out every score, but stores
    none for long.
- term: saturated
  plain: stuck at 0 and 1
  also: [saturation]
  means: >-
    Said of a softmax whose scores are so far apart that one weight is 1 and the rest are 0. A small change of a score
    then changes nothing, so it hardly learns.
- term: QK norm
  plain: queries and keys of a fixed length
  means: >-
    Each head's queries and keys are rescaled before they are compared, so a score cannot grow just because they do.
- term: warm-up
  plain: small steps first
  means: >-
    The learning rate climbs from 0 over the first steps of training.
- term: path patching
  plain: swapping one wire
  means: >-
    Activation patching in which only one chosen receiver gets the other text's value, and every other head is held as it was. It
    shows who talks to whom.
- term: chat template
  plain: how a conversation becomes one text
  also: [template]
  means: >-
    A rule that comes with a chat model. It writes the turns one after another, with markers that say who speaks.
- term: fine-tuning
  plain: more training, on your own text
  means: >-
    Going on with the training of a pretrained model, on a small set of examples of what you want.
- term: LoRA
  plain: a small change, learned beside frozen weights
  also: [adapter]
  means: >-
    Low-rank adaptation. A large matrix W stays as it is, and two thin ones, B and A, are trained. The layer uses W + BA. B and A
    together are called an adapter.
