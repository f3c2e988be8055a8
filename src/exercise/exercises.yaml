# In the course's order. Their inputs, answers and mistakes are in python/attnlab/exercises/.
- name: softmax
  title: A softmax that does not overflow
  lessons: [meaning, cost, stability]
  signature: softmax(x)
  task: Turn each row of scores into weights that add up to 1, even if the scores are near 1000 or −1000.
  equation: weights = exp(x) / Σ exp(x), along the last axis
  shapes: x [..., keys] → weights [..., keys]
  hints:
    - Adding one number to a whole row does not change its softmax.
    - Subtract each row's own largest score, so that the largest exp is 1.
    - A max or a sum drops its axis. Keep it (keepdims=True), so that the result lines up with the rows.
- name: attention
  title: Scaled dot-product attention
  lessons: [by-hand, sentence, scaling]
  signature: attention(q, k, v, mask=None)
  task: Return (output, weights). The mask is boolean, broadcasts to the scores, and is true where a query may see.
  equation: weights = softmax(q kᵀ / √width), output = weights v
  shapes: q [batch, heads, queries, width], k [batch, heads, keys, width], v [batch, heads, keys, value width]
  hints:
    - The scores are [batch, heads, queries, keys]. Swap only the last two axes of k.
    - The width is the last axis of q. The softmax runs over the keys, which is the last axis of the scores.
    - Before the softmax, put −∞ in place of each score whose mask is false.
- name: causal-mask
  title: The causal mask
  lessons: [mask]
  signature: causal_mask(tokens)
  task: Return the boolean mask that lets each token see itself and those before it.
  equation: mask[query, key] = key ≤ query
  shapes: tokens is a number → mask [tokens, tokens]
  hints:
    - Rows are queries and columns are keys, so the first row has one true cell and the last has no false one.
    - Compare a row of positions with a column of positions, or take a lower triangle (tril).
- name: bahdanau
  title: Bahdanau's additive attention
  lessons: [dates, bottleneck]
  signature: bahdanau(state, memory, w, u, v)
  task: Score each token of the memory against the decoder's state. Return (context, weights).
    A row of the grid is one state of the batch.
  equation: weights = softmax(tanh(state w + memory u) v), context = Σ weight × memory
  shapes: state [batch, n], memory [batch, tokens, m], w [n, a], u [m, a], v [a] → [batch, m], [batch, tokens]
  hints:
    - state @ w is [batch, a] and memory @ u is [batch, tokens, a]. Give the first an axis for the tokens.
    - The tanh takes the whole sum. Multiplying by v then leaves one score for each token.
    - The context is a weighted sum of the memory itself, over its tokens.
- name: luong
  title: Luong's general score
  lessons: [bahdanau-luong, scores]
  signature: luong(state, memory, w)
  task: Score each token of the memory with one matrix, no tanh and no scale. Return (context, weights).
  equation: weights = softmax(state w memoryᵀ), context = Σ weight × memory
  shapes: state [batch, n], memory [batch, tokens, m], w [n, m] → [batch, m], [batch, tokens]
  hints:
    - state @ w is a query as wide as the memory.
    - Each example's query meets only its own memory. Multiply and sum over the last axis, or use einsum.
- name: multi-head
  title: Several heads at once
  lessons: [heads, shapes, find-the-bug]
  signature: multi_head(x, w_q, w_k, w_v, w_o, heads)
  task: Project x, give each head its own run of columns, attend in each with no mask, join them, and return the output.
    Your grid is read from that output; } shows the other head.
  equation: output = join(softmax(q kᵀ / √(d_model / heads)) v) w_o, with q = split(x w_q), and so on
  shapes: x [batch, tokens, d_model], each matrix [d_model, d_model] → output [batch, tokens, d_model]
  hints:
    - Splitting takes two steps. Reshape to [batch, tokens, heads, width], and then swap tokens with heads.
    - The scale is that of one head's width.
    - Joining undoes both steps, the swap first.
- name: positions
  title: Sinusoidal positions
  lessons: [positions]
  signature: positions(tokens, d_model)
  task: Return the table that is added to the embeddings. Positions p and pairs i count from 0.
  equation: table[p, 2i] = sin(p / 10000^(2i / d_model)), table[p, 2i + 1] = cos of the same
  shapes: two numbers, d_model even → table [tokens, d_model]
  hints:
    - Make the angles first, as [tokens, d_model / 2], from a column of positions and a row of rates.
    - "table[:, 0::2] is the even columns, and table[:, 1::2] the odd ones."
- name: block
  title: A whole block
  lessons: [transformer, block]
  signature: block(x, attend, w_1, w_2)
  task: Return x after both sublayers. attend(rows) is a function that keeps their shape. Write the norm yourself, with no gain or bias.
  equation: |-
    x ← x + attend(norm(x)), and then x ← x + relu(norm(x) w_1) w_2
    norm(x) = (x − mean) / √(variance + 1e-5)
  shapes: x [batch, tokens, d_model], w_1 [d_model, d_ff], w_2 [d_ff, d_model] → [batch, tokens, d_model]
  hints:
    - The mean and the variance are each token's own, over the last axis. The variance divides by n.
    - Only the sublayer reads the normalised x. What it gives is added to x as it was.
- name: kv-cache
  title: One step with a cache
  lessons: [kv-cache]
  signature: step(q, k, v, old_keys, old_values)
  task: One new token attends to all before it and to itself. Return (output, keys, values), with the cache one longer.
  equation: keys = old_keys then k, values = old_values then v, output = softmax(q keysᵀ / √width) values
  shapes: q and k [batch, heads, 1, width], old_keys [batch, heads, tokens, width]; v and old_values likewise, with a width of their own
  hints:
    - Join along the tokens, which is the last axis but one, before you attend.
    - No mask is needed, since the cache holds no later token.
- name: rope
  title: Rotary positions
  lessons: [rope]
  signature: rope(x)
  task: Return x with each pair turned by its token's position p. Pair i is a = column i and b = column i + width / 2.
  equation: (a, b) → (a cos θ − b sin θ, a sin θ + b cos θ), θ = p / 10000^(2i / width)
  shapes: x [batch, heads, tokens, width], width even → the same
  hints:
    - The angles are [tokens, width / 2], and broadcast over the batch and the heads.
    - Compute both new halves from the old ones, and then join them.
- name: generate
  title: Your functions convert a date
  lessons: [next-token]
  signature: generate(model, start, end, limit)
  task: >-
    Write the likeliest token, again and again, until `end` comes or there are `limit`. Return the ids without `start`
    and `end`. Add your attention, causal_mask and positions to the file: a trained Transformer will run on all four.
  equation: ids = [start]; next = argmax of the last row of model(ids)
  shapes: model(a list of ids) → logits [len(ids), vocabulary]; start, end and limit are numbers → a list of ids
  hints:
    - Row n of the logits predicts the token after ids[n], so only the last row is new.
    - "To use your earlier files, import from them: from attention import attention."
