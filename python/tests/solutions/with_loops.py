import math

import numpy as np


def softmax(x):
    weights = np.zeros(x.shape, np.float32)
    for row in np.ndindex(x.shape[:-1]):
        weights[row] = np.exp(x[row] - np.logaddexp.reduce(x[row]))
    return weights


def attention(q, k, v, mask=None):
    scores = np.full((*q.shape[:-1], k.shape[-2]), -np.inf)
    for b, h, i, j in np.ndindex(scores.shape):
        if mask is None or np.broadcast_to(mask, scores.shape)[b, h, i, j]:
            scores[b, h, i, j] = np.dot(q[b, h, i], k[b, h, j]) / math.sqrt(q.shape[3])
    return [softmax(scores) @ v, softmax(scores)]


def causal_mask(tokens):
    return [[key <= query for key in range(tokens)] for query in range(tokens)]


def bahdanau(state, memory, w, u, v):
    weights = softmax(np.array([[v @ np.tanh(s @ w + h @ u) for h in rows] for s, rows in zip(state, memory)]))
    return [row @ rows for row, rows in zip(weights, memory)], weights


def luong(state, memory, w):
    weights = softmax(np.array([[s @ w @ h for h in rows] for s, rows in zip(state, memory)]))
    return [row @ rows for row, rows in zip(weights, memory)], weights


def multi_head(x, w_q, w_k, w_v, w_o, heads):
    own = zip(*(np.hsplit(w, heads) for w in (w_q, w_k, w_v)))
    return np.dstack([attention(*((x @ w)[None] for w in three))[0][0] for three in own]) @ w_o


def positions(tokens, d_model):
    waves = [math.sin, math.cos]
    return [[waves[c % 2](p / 10000 ** (c // 2 * 2 / d_model)) for c in range(d_model)] for p in range(tokens)]


def block(x, attend, w_1, w_2):
    for sublayer in (attend, lambda rows: (rows @ w_1).clip(0) @ w_2):
        x += sublayer(np.apply_along_axis(lambda row: (row - row.mean()) / math.sqrt(row.var() + 1e-5), -1, x))
    return x


def step(q, k, v, old_keys, old_values):
    keys, values = np.append(old_keys, k, axis=2), np.append(old_values, v, axis=2)
    return attention(q, keys, values)[0], keys, values


def rope(x):
    half = x.shape[3] // 2
    for p, i in np.ndindex(x.shape[2], half):
        turned = (x[..., p, i] + 1j * x[..., p, i + half]) * np.exp(1j * p / 10000 ** (i / half))
        x[..., p, i], x[..., p, i + half] = turned.real, turned.imag
    return x


def generate(model, start, end, limit):
    written = []
    while len(written) < limit and (token := int(np.argmax(model([start, *written])[-1]))) != end:
        written.append(token)
    return written
