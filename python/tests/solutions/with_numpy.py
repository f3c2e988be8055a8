import numpy as np


def softmax(x):
    exp = np.exp(x - x.max(-1, keepdims=True))
    return exp / exp.sum(-1, keepdims=True)


def attention(q, k, v, mask=None):
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    if mask is not None:
        scores = np.where(mask, scores, -1e9)
    weights = softmax(scores)
    return weights @ v, weights


def causal_mask(tokens):
    return np.tril(np.ones((tokens, tokens), bool))


def bahdanau(state, memory, w, u, v):
    weights = softmax(np.tanh((state @ w)[:, None] + memory @ u) @ v)
    return (weights[..., None] * memory).sum(1), weights


def luong(state, memory, w):
    weights = softmax(((state @ w)[:, None] * memory).sum(-1))
    return (weights[..., None] * memory).sum(1), weights


def multi_head(x, w_q, w_k, w_v, w_o, heads):
    batch, tokens, _ = x.shape
    q, k, v = ((x @ w).reshape(batch, tokens, heads, -1).swapaxes(1, 2) for w in (w_q, w_k, w_v))
    return attention(q, k, v)[0].swapaxes(1, 2).reshape(x.shape) @ w_o


def positions(tokens, d_model):
    angles = np.arange(tokens)[:, None] / 10000 ** (np.arange(0, d_model, 2) / d_model)
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(tokens, d_model)


def block(x, attend, w_1, w_2):
    def norm(x):
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    x = x + attend(norm(x))
    return x + np.maximum(norm(x) @ w_1, 0) @ w_2


def step(q, k, v, old_keys, old_values):
    keys, values = np.concatenate([old_keys, k], -2), np.concatenate([old_values, v], -2)
    return attention(q, keys, values)[0], keys, values


def rope(x):
    tokens, width = x.shape[-2:]
    turns = np.arange(tokens)[:, None] / 10000 ** (2 * np.arange(width // 2) / width)
    a, b = np.split(x, 2, -1)
    return np.concatenate([a * np.cos(turns) - b * np.sin(turns), a * np.sin(turns) + b * np.cos(turns)], -1)


def generate(model, start, end, limit):
    ids = [start]
    for _ in range(limit):
        token = model(ids)[-1].argmax()
        if token == end:
            break
        ids.append(token)
    return ids[1:]
