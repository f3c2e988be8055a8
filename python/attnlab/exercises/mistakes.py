"""Why each mistake is wrong, and what it does to training."""

WHY = {
    "overflow": "exp overflows on large scores and vanishes on very negative ones, so the row is NaN. Subtract each "
    "row's largest score first. In training, one such NaN spreads to every weight.",
    "one_maximum": "The largest score of the whole array is subtracted, so a row far below it is 0 / 0. Each row needs "
    "its own. In training, one such NaN spreads to every weight.",
    "no_softmax": "The scores are used as weights, so they need not be positive or add up to 1. The output then grows "
    "with the number of tokens, and training is unstable.",
    "no_scale": "The scores are not divided by √width. Wide vectors then give large scores, the softmax saturates, "
    "and almost no gradient reaches the queries and keys.",
    "scaled_by_d_model": "The scale comes from d_model, the width of all heads together, and not from one head's "
    "width. The rows are too flat, and heads are slow to grow sharp.",
    "no_square_root": "The scores are divided by the width, not by its square root. The rows are too flat, and heads "
    "are slow to grow sharp.",
    "scaled_by_tokens": "The scale comes from the number of tokens, not from the last axis. Attention then changes "
    "its sharpness with the length, and what is learned on short inputs fails on long ones.",
    "scaled_by_value_width": "The scale comes from the values' width, but a score sums over the keys' width. Where "
    "they differ, training starts too sharp or too flat.",
    "softmax_over_queries": "The softmax runs along the wrong axis: down the columns, and not over the tokens looked "
    "at. Rows do not add up to 1. Each query then depends on the others: the loss falls in training, and generating "
    "fails.",
    "softmax_over_heads": "The softmax runs along axis 1, which is the heads, and not along the last, the keys. Rows "
    "do not add up to 1, so in training heads compete for each key, and no query chooses among its keys.",
    "softmax_over_everything": "The sum runs over the whole array, where each row needs its own. Rows add up to less "
    "than 1, and in training each example's output depends on the rest of its batch.",
    "mask_inverted": "The mask is the wrong way round: it must be true where a query may see. The model sees only "
    "what it should not, so it copies the answer in training and fails on its own.",
    "mask_ignored": "The mask is not used, so queries see later tokens and padding. The loss falls fast by copying "
    "the answer, and generating fails.",
    "mask_with_zero": "A hidden score is set to about 0, and exp(0) is 1, so hidden keys still get weight: use −∞. "
    "Later tokens leak in training, and generating is worse than the loss suggests.",
    "mask_added": "The mask's 0s and 1s are added to the scores, which hides nothing: set hidden scores to −∞. Later "
    "tokens leak in training, and generating fails.",
    "mask_after_softmax": "Weights are cleared after the softmax, so rows add up to less than 1, by an amount that "
    "depends on the hidden keys. Training learns to read that leak.",
    "mask_transposed": "Rows are queries and columns keys, so this lets each token see the later ones. The model "
    "copies the answer in training, and fails on its own.",
    "hides_itself": "The diagonal is hidden, so the first token sees nothing and its row is NaN, which ends training.",
    "sees_one_ahead": "Each token sees the next, which is the very one that it must predict. The loss falls to "
    "nothing, and generating fails.",
    "no_tanh": "With no tanh, the state adds one amount to every score, and the softmax cancels it. Every row is then "
    "alike, and training can never move attention along the input.",
    "tanh_before_the_sum": "tanh must take the sum. Taken apart, the state adds one amount to every score, which the "
    "softmax cancels, so training can never move attention along the input.",
    "mean_for_sum": "The weights add up to 1 already, so a mean divides twice. The context fades on long inputs, and "
    "training on them is slow.",
    "scaled": "Luong's score has no scale; that came with the Transformer. It would train, with flatter rows at "
    "first, but it is another model.",
    "scrambled_heads": "A reshape alone cannot swap the axis of tokens with that of heads, so "
    "pieces of different tokens are mixed. The shapes fit, but in training positions leak into each other.",
    "heads_not_swapped": "After the reshape, tokens and heads are not swapped. Each token's heads then attend to each "
    "other, and no token sees another, so training can learn nothing from the context.",
    "one_head": "The vectors are not split into heads, so there is one row of weights for each token. Training can "
    "then follow only one relation at a time.",
    "no_output_projection": "The joined heads are not multiplied by w_o. Each head can then write only to its own "
    "columns, and w_o gets no gradient.",
    "matrices_transposed": "The matrices are used as x @ w.T. That would train as well, but weights that were trained "
    "as x @ w give nonsense.",
    "sines_then_cosines": "All sines come first, where they should alternate with the cosines. That would train as "
    "well, but a model trained the other way reads the wrong positions.",
    "sine_and_cosine_swapped": "Even columns take the sine, and odd ones the cosine. The swap would train as well, but "
    "a model trained the other way reads the wrong positions.",
    "wrong_frequencies": "Pair i turns at 1 / 10000^(2i / width). With other rates the waves cover other distances, "
    "and training has less to tell positions apart by.",
    "counts_from_one": "Positions count from 0. From 1 it would train as well, but it would not fit weights or a cache "
    "that were made the other way.",
    "no_norm": "A sublayer must read the normalised x. Without that the stream grows from layer to layer, and deep "
    "models diverge in training.",
    "norm_over_tokens": "The norm runs over the tokens, and not over each token's numbers. Later tokens then leak into "
    "earlier ones in training, past any mask.",
    "sample_variance": "The variance is divided by n − 1, which is PyTorch's default for var and std; a layer norm "
    "divides by n. It would train as well, but does not fit trained weights.",
    "norm_after": "The norm comes after the sum, as in 2017, and not before the sublayer. Gradients must then pass "
    "every norm, so training needs a warm-up.",
    "no_residual": "A sublayer's output replaces x, where it should be added to it. Gradients lose their direct path, "
    "and deep models hardly train.",
    "residual_of_the_norm": "The sublayer is added to the normalised x, not to x. The stream is rescaled at each "
    "layer, and gradients lose their direct path.",
    "no_relu": "With no ReLU between them, two matrices are one. Training can then teach the network nothing that is "
    "not linear.",
    "new_token_left_out": "The query sees only the old keys. In training each token saw itself too, so generating no "
    "longer matches what was learned.",
    "cache_ignored": "The query sees only its own token. Training, which has no cache, goes well, and generating "
    "forgets all that came before.",
    "cache_not_kept": "The cache is given back without the new key and value. Training goes well, and generating "
    "forgets each token that it writes.",
    "cache_dropped": "Only the new key and value are given back, without the old ones. Training goes well, and "
    "generating remembers only the last token.",
    "new_token_first": "The new key and value belong at the end. This step's output is right, but whatever takes a "
    "token's position from its place in the cache finds another order than in training.",
    "neighbours_paired": "Here column i pairs with column i + width / 2, as in Llama. Neighbours would train as well, "
    "but do not fit weights that were trained this way.",
    "turned_back": "The pairs turn the wrong way. That would train as well, but in a trained model a head that looks "
    "back then looks ahead.",
    "turned_in_place": "The second of each pair is computed from the first after that has changed. It is no rotation, "
    "so scores depend on more than distance, and training generalises badly to new positions.",
    "first_row": "The next token comes from the last row of the logits; the first row only ever predicts the first "
    "token. Training looks fine, and the answer repeats itself.",
    "only_the_last_token": "The model keeps nothing between calls, so it needs every id so far, as it had in training.",
    "never_stops": "The loop goes on past `end`. Training never saw what follows it, so the rest is noise.",
    "keeps_markers": "`start` and `end` only frame the answer in training: leave them out of it.",
}

WHERE = {
    "scrambled_heads/split": " Yours is in the split.",
    "scrambled_heads/join": " Yours is in the join.",
    "scrambled_heads/both": " Yours is in both the split and the join.",
}
