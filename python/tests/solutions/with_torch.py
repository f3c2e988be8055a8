import torch
import torch.nn.functional as F


def softmax(x):
    exp = (x - x.amax(-1, keepdim=True)).exp()
    return exp / exp.sum(-1, keepdim=True)


def attention(q, k, v, mask=None):
    scores = torch.einsum("bhqd,bhkd->bhqk", q, k) * q.size(-1) ** -0.5
    weights = (scores if mask is None else scores.masked_fill(~mask, -torch.inf)).softmax(-1)
    return weights @ v, weights


def causal_mask(tokens):
    return torch.arange(tokens) <= torch.arange(tokens)[:, None]


def bahdanau(state, memory, w, u, v):
    weights = (torch.tanh((state @ w).unsqueeze(1) + memory @ u) @ v).softmax(1)
    return torch.einsum("bt,btm->bm", weights, memory), weights


def luong(state, memory, w):
    weights = torch.einsum("bn,nm,btm->bt", state, w, memory).softmax(1)
    return torch.einsum("bt,btm->bm", weights, memory), weights


def multi_head(x, w_q, w_k, w_v, w_o, heads):
    split = ((x @ w).unflatten(-1, (heads, -1)).transpose(1, 2) for w in (w_q, w_k, w_v))
    return F.scaled_dot_product_attention(*split).transpose(1, 2).flatten(2) @ w_o


def positions(tokens, d_model):
    angles = torch.outer(torch.arange(tokens), 10000 ** (-torch.arange(0, d_model, 2) / d_model))
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def block(x, attend, w_1, w_2):
    x = x + attend(F.layer_norm(x, x.shape[-1:]))
    return x + (F.layer_norm(x, x.shape[-1:]) @ w_1).relu() @ w_2


def step(q, k, v, old_keys, old_values):
    keys, values = torch.cat([old_keys, k], 2), torch.cat([old_values, v], 2)
    return F.scaled_dot_product_attention(q, keys, values), keys, values


def rope(x):
    tokens, width = x.shape[-2:]
    angles = torch.outer(torch.arange(tokens), 10000 ** (-torch.arange(0, width, 2) / width)).repeat(1, 2)
    a, b = x.chunk(2, -1)
    return x * angles.cos() + torch.cat([-b, a], -1) * angles.sin()


def generate(model, start, end, limit):
    ids = [start]
    while len(ids) <= limit and (token := model(ids)[-1].argmax().item()) != end:
        ids.append(token)
    return ids[1:]
