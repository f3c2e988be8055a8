import runpy
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import attnlab

RANDOM = np.random.default_rng(0)
Q, K = RANDOM.normal(size=(2, 4, 6, 8))
SCORES = Q @ K.swapaxes(-1, -2) / np.sqrt(8)
SEEN = np.tri(6, dtype=bool)


def softmax(scores, axis=-1):
    exp = np.exp(scores - scores.max(axis, keepdims=True))
    return exp / exp.sum(axis, keepdims=True)


WEIGHTS = softmax(SCORES)


@pytest.mark.parametrize(
    "weights",
    [
        WEIGHTS,
        WEIGHTS.reshape(2, 2, 6, 6),
        WEIGHTS.tolist(),
        np.asfortranarray(WEIGHTS),
        torch.tensor(WEIGHTS, requires_grad=True),
        torch.tensor(WEIGHTS).bfloat16(),
        tuple(torch.tensor(WEIGHTS).view(2, 1, 2, 6, 6)),
    ],
)
def test_weights_come_back(program, recorder, weights):
    recorder.attention("own", weights, 0, tokens="abcdef")
    assert_allclose(program.weights("run"), WEIGHTS, rtol=2**-8)


@pytest.mark.parametrize("kind", ["<f2", "<f4", ">f4", "<f8", ">f8", np.longdouble])
@pytest.mark.parametrize("order", "CF")
def test_bare_arrays(program, kind, order):
    weights = WEIGHTS[:, :5].reshape(2, 2, 5, 6).astype(kind, order=order)
    np.save("w.npy", weights)
    np.savez_compressed("w.npz", weights=weights, key_tokens=list("가나다라마바"))
    for name in ("w.npy", "w.npz"):
        assert_allclose(program.weights(name), weights.reshape(4, 5, 6).astype(float), rtol=1e-6)
    assert program.heads("w.npz")[0]["key_tokens"] == list("가나다라마바")


def test_no_pickle_is_read(program):
    np.save("w.npy", np.array([[{}, {}]], dtype=object))
    assert "pickle" in program.run("check", "w.npy", status=2).stderr


@pytest.mark.parametrize(
    "weights,options,words",
    [
        (WEIGHTS[0, 0], {}, "must be .queries, keys."),
        (WEIGHTS[None, None], {}, "one example"),
        (WEIGHTS, {"tokens": "abc"}, "3 tokens, but the weights have 6"),
        (WEIGHTS, {"queries": Q[:, :5], "keys": K}, "need .4, 6, width."),
        (WEIGHTS, {"queries": Q}, "both queries and keys"),
        (WEIGHTS, {"padding": [1, 1, 1, 1, 0, 0]}, "either way"),
        (np.zeros((1, 3000)), {}, "limit"),
    ],
)
def test_what_is_wrong_is_refused_at_the_call(recorder, weights, options, words):
    with pytest.raises(ValueError, match=words):
        recorder.attention("own", weights, 0, **options)
    assert len(Path("run/attnlab.jsonl").read_text().splitlines()) == 1


def test_a_second_script_must_say_what_it_wants(program, recorder):
    for step in (0, 10, 20):
        recorder.attention("own", WEIGHTS[0], step)
    with pytest.raises(FileExistsError, match="resume=True"):
        attnlab.Recorder("run")
    with open("run/attnlab.jsonl", "a") as log:
        log.write('{"step": 30, "atte')
    assert program.json("inspect", "run")["step"] == 20
    attnlab.Recorder("run", resume=True).attention("own", WEIGHTS[1], 10)
    assert program.json("inspect", "run")["step"] == 10
    assert_allclose(program.weights("run", "--step", 0), WEIGHTS[:1], rtol=1e-6)
    assert_allclose(program.weights("run"), WEIGHTS[1:2], rtol=1e-6)
    attnlab.Recorder("run", overwrite=True).attention("own", WEIGHTS[2], 5)
    assert len(list(Path("run/attnlab-arrays").iterdir())) == 1


@pytest.mark.parametrize(
    "weights,options,words",
    [
        (softmax(SCORES, axis=-2), {}, "but the columns do"),
        (SCORES, {}, "nor do the columns"),
        (np.where(SEEN, WEIGHTS, np.nan), {}, "NaN"),
        (softmax(SCORES * SEEN), {"causal": True}, "later tokens"),
        (WEIGHTS, {"padding": 2}, "padding"),
        (softmax(SCORES * np.sqrt(8)), {"queries": Q, "keys": K}, "no scale"),
        (WEIGHTS[::-1], {"queries": Q, "keys": K}, "do not follow"),
        (softmax(SCORES * 100), {}, "saturated"),
        (np.broadcast_to(WEIGHTS[:, :1], WEIGHTS.shape), {}, "all alike"),
        (softmax(np.where(SEEN, SCORES, -1e9)), {"queries": Q, "keys": K, "causal": True}, None),
    ],
)
def test_the_diagnosis(program, recorder, weights, options, words):
    for step in range(0, 1000, 100):
        recorder.attention("own", weights, step, **options)
    notices = program.notices("run")
    assert words in notices and "Lesson: attnlab" in notices if words else notices == ""


def test_a_notebook_gets_the_figure_with_its_tokens_as_text():
    tokens = ["<script>", "&", "한글", "a", "b", "c"]
    attentions = tuple(torch.tensor(WEIGHTS).view(2, 1, 2, 6, 6))
    figure = ElementTree.fromstring(attnlab.show(attentions, tokens)._repr_svg_())
    assert set(tokens) <= set(figure.itertext())


@pytest.mark.parametrize("name,steps", [("dates", 200), ("reverse", 400)])
def test_the_examples_learn_and_get_no_diagnosis(program, monkeypatch, name, steps):
    monkeypatch.setattr(sys, "argv", [name, str(steps)])
    runpy.run_path(str(Path(__file__).parent.parent / "examples" / f"{name}.py"), run_name="__main__")
    first, last = (np.max(program.weights(f"runs/{name}", "--step", step), axis=-1).mean() for step in (0, steps))
    assert last > 1.5 * first
    assert program.notices(f"runs/{name}") == ""
