import json
import sys
import venv
from pathlib import Path

import pytest

from attnlab.exercises.catalogue import EXERCISES
from attnlab.exercises.mistakes import WHY

SOLUTIONS = Path(__file__).parent / "solutions"
RIGHT = (SOLUTIONS / "with_numpy.py").read_text()
SCALE, MASK = "np.sqrt(q.shape[-1])", "np.where(mask, scores, -1e9)"
SPLIT, JOIN = "reshape(batch, tokens, heads, -1).swapaxes(1, 2)", "[0].swapaxes(1, 2)"
# Each is the right answer with a slip: pairs of what stood there and what stands there now.
SLIPS = [
    ("softmax", "overflow", " - x.max(-1, keepdims=True)", ""),
    ("softmax", "one_maximum", "x.max(-1, keepdims=True)", "x.max()"),
    ("attention", "no_scale", SCALE, "1"),
    ("attention", "no_square_root", SCALE, "q.shape[-1]"),
    ("attention", "scaled_by_tokens", SCALE, "np.sqrt(k.shape[2])"),
    ("attention", "scaled_by_value_width", SCALE, "np.sqrt(v.shape[-1])"),
    ("attention", "scaled_by_d_model", SCALE, "np.sqrt(q.shape[1] * q.shape[3])"),
    ("attention", "softmax_over_queries", "(-1, keepdims", "(-2, keepdims"),
    ("attention", "softmax_over_heads", "(-1, keepdims", "(1, keepdims"),
    ("attention", "softmax_over_everything", "(-1, keepdims=True)", "()"),
    ("attention", "softmax_over_everything", "exp.sum(-1, keepdims=True)", "exp.sum()"),
    ("attention", "mask_inverted", MASK, "np.where(mask, -1e9, scores)"),
    ("attention", "mask_inverted", MASK, "np.where(mask, -np.inf, scores)"),
    ("attention", "mask_ignored", MASK, "scores"),
    ("attention", "mask_with_zero", MASK, "scores * mask"),
    ("attention", "mask_with_zero", "-1e9", "1e-9"),
    ("attention", "mask_added", MASK, "scores + mask"),
    ("attention", "mask_after_softmax", MASK, "scores", "x(scores)", "x(scores) * (1 if mask is None else mask)"),
    ("causal-mask", "mask_inverted", "np.tril", "~np.tril"),
    ("causal-mask", "mask_transposed", "np.tril", "np.triu"),
    ("causal-mask", "hides_itself", "bool))", "bool), -1)"),
    ("causal-mask", "sees_one_ahead", "bool))", "bool), 1)"),
    ("bahdanau", "no_tanh", "np.tanh", ""),
    ("bahdanau", "tanh_before_the_sum", "np.tanh(", "(np.tanh", "memory @ u", "np.tanh(memory @ u)"),
    ("bahdanau", "mean_for_sum", ".sum(1)", ".mean(1)"),
    ("bahdanau", "softmax_over_everything", "(-1, keepdims=True)", "()"),
    ("luong", "no_softmax", "softmax(((", "((("),
    ("luong", "scaled", ".sum(-1))", ".sum(-1) / memory.shape[-1] ** 0.5)"),
    ("multi-head", "scrambled_heads", SPLIT, "reshape(batch, heads, tokens, -1)"),
    ("multi-head", "scrambled_heads", JOIN, "[0]"),
    ("multi-head", "scrambled_heads", SPLIT, "reshape(batch, heads, tokens, -1)", JOIN, "[0]"),
    ("multi-head", "scaled_by_d_model", SCALE, "np.sqrt(q.shape[1] * q.shape[3])"),
    ("multi-head", "heads_not_swapped", ".swapaxes(1, 2)", ""),
    ("multi-head", "one_head", "tokens, heads, -1", "tokens, 1, -1"),
    ("multi-head", "no_output_projection", " @ w_o", ""),
    ("multi-head", "matrices_transposed", "x @ w)", "x @ w.T)", "@ w_o", "@ w_o.T"),
    ("positions", "sines_then_cosines", "np.stack", "np.concatenate"),
    ("positions", "sine_and_cosine_swapped", "sin(angles), np.cos", "cos(angles), np.sin"),
    ("positions", "wrong_frequencies", "(0, d_model, 2)", "(d_model // 2)"),
    ("positions", "counts_from_one", "arange(tokens)", "arange(1, tokens + 1)"),
    ("block", "no_norm", "(norm(x)", "((x)"),
    ("block", "norm_over_tokens", "(-1, keepdims", "(1, keepdims"),
    ("block", "sample_variance", "var(-1,", "var(-1, ddof=1,"),
    ("block", "norm_after", "(norm(x)", "((x)", "x + attend((x))", "norm(x + attend(x))", "x + np.max", "norm(x + np.max", "@ w_2", "@ w_2)"),
    ("block", "no_residual", "x + attend", "attend"),
    ("block", "residual_of_the_norm", "x + attend", "norm(x) + attend", "x + np.max", "norm(x) + np.max"),
    ("block", "no_relu", "w_1, 0)", "w_1, -np.inf)"),
    ("kv-cache", "new_token_left_out", "(q, keys, values)", "(q, old_keys, old_values)"),
    ("kv-cache", "cache_ignored", "(q, keys, values)", "(q, k, v)"),
    ("kv-cache", "cache_not_kept", "[0], keys, values", "[0], old_keys, old_values"),
    ("kv-cache", "cache_dropped", "[0], keys, values", "[0], k, v"),
    ("kv-cache", "softmax_over_heads", "(-1, keepdims", "(1, keepdims"),
    ("kv-cache", "new_token_first", "[old_keys, k]", "[k, old_keys]", "[old_values, v]", "[v, old_values]"),
    ("rope", "turned_back", "turns = ", "turns = -"),
    ("rope", "turned_in_place", "[a * np.cos(turns) - b * np.sin(turns),", "[(a := a * np.cos(turns) - b * np.sin(turns)),"),
    ("rope", "neighbours_paired", "np.split(x, 2, -1)", "x[..., ::2], x[..., 1::2]", "np.concatenate", "np.stack", "(turns)], -1)", "(turns)], -1).reshape(x.shape)"),
    ("generate", "first_row", "(ids)[-1]", "(ids)[0]"),
    ("generate", "only_the_last_token", "model(ids)", "model(ids[-1:])"),
    ("generate", "never_stops", "token == end", "False"),
    ("generate", "keeps_markers", "ids[1:]", "ids"),
]  # fmt: skip


@pytest.fixture
def verdict(program):
    def of(name, source, status=1):
        Path("answer.py").write_text(source, encoding="utf-8")
        found = program.json("exercise", name, "--check", "answer.py", "--python", sys.executable, status=status)
        assert found["passed"] == (status == 0)
        return found

    return of


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize("style", ["numpy", "loops", "torch"])
def test_right_answers_pass(program, verdict, name, style):
    assert verdict(name, (SOLUTIONS / f"with_{style}.py").read_text(), status=0)["mistake"] is None
    listed = [json.loads(line) for line in program.run("exercise", "--json").stdout.splitlines()]
    assert [(one["name"], one["done"]) for one in listed] == [(one, one == name) for one in EXERCISES]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_does_not(program, verdict, name):
    program.run("exercise", name, status=2)
    found = verdict(name, Path(name.replace("-", "_") + ".py").read_text(encoding="utf-8"))
    assert found["mistake"] is None and "Not written yet" in found["message"]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: f"{slip[0]}-{slip[1]}")
def test_each_mistake_is_named(verdict, slip):
    name, mistake, *changes = slip
    source = RIGHT
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in source
        source = source.replace(old, new)
    assert verdict(name, source)["mistake"] == mistake


def test_no_mistake_goes_untried():
    assert {slip[1] for slip in SLIPS} == set(WHY)


def test_a_mistake_is_named_in_pytorch_too(verdict):
    source = (SOLUTIONS / "with_torch.py").read_text().replace("~mask", "mask")
    assert verdict("attention", source)["mistake"] == "mask_inverted"


@pytest.mark.parametrize(
    "old,new,words",
    [
        ("weights @ v,", "weights @ v + 1,", "output[0, 0, 0, 0] is 2, and should be 1"),
        ("weights @ v,", "(weights @ v)[0],", "has the shape [1, 4, 4], and should have [1, 1, 4, 4]"),
        ("weights @ v, weights", "weights @ v", "must return output, weights"),
        ("k.swapaxes(-1, -2)", "k", "answer.py, line 10: scores = q @ k"),
        ("mask is not None:", "mask is not None", "line 11: SyntaxError"),
        ("    weights = softmax(scores)", "    while True: pass", "stopped after 5 seconds, at line 13"),
        ("    weights = softmax(scores)", "    exit()", "line 13"),
    ],
)
def test_an_answer_that_is_wrong_in_another_way(verdict, old, new, words):
    found = verdict("attention", RIGHT.replace(old, new))
    assert found["mistake"] is None and words in found["message"]


def test_printing_is_shown_and_breaks_nothing(verdict):
    source = RIGHT.replace("    exp = ", "    print('{안녕', 'x' * 100_000)\n    exp = ")
    assert verdict("softmax", source, status=0)["printed"].startswith("{안녕")


def test_a_python_without_numpy_gets_one_line(program):
    venv.create("bare")
    Path("answer.py").write_text(RIGHT)
    said = program.run("exercise", "softmax", "--check", "answer.py", "--python", "bare/bin/python", status=2).stderr
    assert "pip install numpy" in said and len(said.splitlines()) == 1


@pytest.mark.parametrize(
    "name,old,new",
    [
        ("attention", "weights @ v, weights", "weights, weights @ v"),
        ("kv-cache", "[0], keys, values", "[0], values, keys"),
    ],
)
def test_results_the_other_way_round(verdict, name, old, new):
    assert "other way round" in verdict(name, RIGHT.replace(old, new))["message"]


def test_grids_that_agree_under_a_wrong_answer_are_explained(verdict):
    assert "does not show in the grid" in verdict("multi-head", RIGHT.replace(" @ w_o", ""))["message"]
    assert "does not show in the grid" not in verdict("multi-head", RIGHT.replace(SCALE, "1"))["message"]
