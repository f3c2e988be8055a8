import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers
from numpy.testing import assert_allclose
from torch import nn


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def future(tokens):
    return torch.ones(tokens, tokens, dtype=torch.bool).triu(1)


@pytest.mark.parametrize(
    "options",
    [{}, {"batch_first": True}, {"kdim": 5, "vdim": 7}, {"bias": False}, {"add_bias_kv": True, "add_zero_attn": True}],
)
@pytest.mark.parametrize("need_weights", [True, False])
def test_cross_attention_with_both_masks(program, recorder, options, need_weights):
    layer = nn.MultiheadAttention(12, 3, **options)
    inputs = [torch.randn(tokens, 2, width) for tokens, width in [(4, 12), (6, layer.kdim), (6, layer.vdim)]]
    inputs = [rows.transpose(0, 1) if layer.batch_first else rows for rows in inputs]
    masks = {"attn_mask": torch.randn(6, 4, 6), "key_padding_mask": torch.zeros(2, 6)}
    masks["key_padding_mask"][1, 4:] = -torch.inf
    with recorder.capture(layer, 0, query_tokens="abcd", key_tokens="uvwxyz", example=1):
        layer(*inputs, **masks, need_weights=need_weights)
    _, wanted = layer(*inputs, **masks, average_attn_weights=False)
    assert_allclose(program.weights("run"), wanted[1].detach(), atol=1e-6)
    assert program.notices("run") == ""


@pytest.mark.filterwarnings("ignore:.*nested")
@pytest.mark.parametrize("norm_first,hidden", list(itertools.product([False, True], ["nothing", "padding", "future"])))
def test_the_fast_path(program, recorder, norm_first, hidden):
    model = nn.TransformerEncoder(
        nn.TransformerEncoderLayer(8, 2, 16, batch_first=True, norm_first=norm_first), 2
    ).eval()
    x = torch.randn(2, 5, 8)
    mask = future(5) if hidden == "future" else None
    padding = torch.arange(5) >= torch.tensor([[3], [5]]) if hidden == "padding" else None
    with torch.no_grad():
        plain = model(x, mask, padding)
        with recorder.capture(model, 0):
            assert torch.equal(model(x, mask, padding), plain)
    wanted = []
    for layer in model.layers:
        read = layer.norm1(x) if norm_first else x
        wanted += layer.self_attn(read, read, read, padding, True, mask, False)[1][0].tolist()
        x = layer(x, mask, padding)
    real = 3 if hidden == "padding" else 5
    assert_allclose(np.array(program.weights("run"))[:, :real], np.array(wanted)[:, :real], atol=1e-5)
    assert program.notices("run") == ""


@pytest.mark.parametrize(
    "shared,options",
    [
        (4, {}),
        (4, {"is_causal": True}),
        (4, {"scale": 0.9, "attn_mask": torch.arange(7)[None] % 3 > 0}),
        (4, {"attn_mask": torch.linspace(-2, 2, 4 * 5 * 7).view(4, 5, 7)}),
        (2, {"enable_gqa": True}),
        (1, {}),
    ],
)
def test_scaled_dot_product_attention(program, recorder, shared, options):
    # With one-hot values, its output is its weights.
    values = torch.eye(7).expand(2, shared, 7, 7)
    with recorder.capture(nn.Identity(), 0, example=1):
        output = F.scaled_dot_product_attention(
            torch.randn(2, 4, 5, 3), torch.randn(2, shared, 7, 3), values, **options
        )
    assert_allclose(program.weights("run"), output[1], atol=1e-6)
    assert program.notices("run") == ""


def test_a_whole_transformer_is_listed_in_the_order_of_its_calls(program, recorder):
    model = nn.Transformer(8, 2, 1, 2, 16, batch_first=True)
    with recorder.capture(model, 0, key_tokens="abcde", query_tokens="xyz"):
        model(torch.randn(1, 5, 8), torch.randn(1, 3, 8), tgt_mask=future(3))
    heads = program.heads("run")[::2]
    assert [head["site"] for head in heads] == ["encoder", "decoder", "cross", "decoder", "cross"]
    assert (heads[2]["query_tokens"], heads[2]["key_tokens"]) == (list("xyz"), list("abcde"))


def test_an_rnn_that_attends_a_step_at_a_time_gives_one_grid(program, recorder):
    model = nn.ModuleDict({"cell": nn.GRUCell(8, 8), "attention": nn.MultiheadAttention(8, 1)})
    memory, state, rows = torch.randn(6, 1, 8), torch.randn(1, 8), []
    with recorder.capture(model, 0, query_tokens="abc", key_tokens="uvwxyz"):
        for _ in range(3):
            context, weights = model["attention"](state[None], memory, memory)
            state = model["cell"](context[0], state)
            rows.append(weights[0, 0].tolist())
    assert_allclose(program.weights("run"), [rows], atol=1e-6)


SIZES = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4, "pad_token_id": 0}
FAMILIES = {
    "opt": {"ffn_dim": 16, "word_embed_proj_dim": 16},
    "bloom": {},
    "falcon": {},
    "gptj": {"rotary_dim": 2},
    "phi": {"intermediate_size": 16, "num_key_value_heads": 2},
    "electra": {"intermediate_size": 16, "embedding_size": 16},
    "mpnet": {"intermediate_size": 16},
    "deberta-v2": {"intermediate_size": 16},
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("family", FAMILIES)
def test_families_of_transformers(program, recorder, family):
    def made(**options):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(family, **SIZES, **FAMILIES[family], initializer_range=0.3)
        return transformers.AutoModel.from_config(config, **options).eval()

    model = made()
    batch = {"input_ids": torch.randint(3, 50, (2, 6)), "attention_mask": torch.tensor([[1] * 6, [1] * 4 + [0] * 2])}
    with recorder.capture(model, 0, tokens="abcdef", example=1):
        output = model(**batch).last_hidden_state
    assert torch.equal(output, model(**batch).last_hidden_state)
    wanted = torch.cat(
        [layer[1] for layer in made(attn_implementation="eager")(**batch, output_attentions=True).attentions]
    )
    assert_allclose(np.array(program.weights("run"))[:, :4], wanted[:, :4].detach(), atol=1e-5)
    assert program.notices("run") == ""


def test_it_changes_nothing_and_leaves_nothing_behind(recorder):
    model = nn.Transformer(8, 2, 1, 1, 16, dropout=0.3, batch_first=True)
    source, target = torch.randn(2, 5, 8), torch.randn(2, 3, 8)

    def one_step():
        torch.manual_seed(1)
        output = model(source, target)
        return [output, *torch.autograd.grad(output.square().sum(), model.parameters()), torch.get_rng_state()]

    plain = one_step()
    before = [repr(vars(module)) for module in model.modules()]
    with recorder.capture(model, 0):
        assert all(map(torch.equal, one_step(), plain))
    with pytest.raises(ZeroDivisionError), recorder.capture(model, 1):
        raise ZeroDivisionError
    assert [repr(vars(module)) for module in model.modules()] == before
    assert not nn.modules.module._global_forward_hooks and not nn.modules.module._global_forward_pre_hooks


def test_finding_no_attention_points_to_the_other_way(recorder):
    with pytest.warns(match="recorder.attention"), recorder.capture(model := nn.Linear(2, 2), 0):
        model(torch.ones(2)).softmax(-1)


def test_too_few_tokens(recorder):
    model, x = nn.MultiheadAttention(4, 1), torch.ones(5, 4)
    with pytest.raises(ValueError, match="2 tokens"), recorder.capture(model, 0, tokens="ab"):
        model(x, x, x)
