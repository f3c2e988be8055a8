"""Writes bleu.json: seeded random corpora with the score that sacreBLEU gives each.

The test in src/train/bleu.rs reads it. Run: python tests/reference/bleu.py
"""

import json
import random
from pathlib import Path

from sacrebleu.metrics import BLEU

Sentence = list[int]
CORPORA = 150


def spoil(sentence: Sentence, tokens: range, noise: float, rng: random.Random) -> Sentence:
    """The sentence with some tokens dropped, replaced or doubled."""
    spoilt = []
    for token in sentence:
        spoilt += rng.choice([[], [rng.choice(tokens)], [token, token]]) if rng.random() < noise else [token]
    return spoilt


def corpus(rng: random.Random) -> list[tuple[Sentence, list[Sentence]]]:
    """Answers, each with one to three references. Some answers are short, and some empty."""
    tokens = range(4, 4 + rng.choice([2, 5, 30]))
    longest, noise = rng.choice([1, 2, 3, 6, 12]), rng.choice([0, 0.1, 0.4, 1])
    sentences = []
    for _ in range(rng.randint(1, 6)):
        first = rng.choices(tokens, k=rng.randint(1, longest))
        others = [spoil(first, tokens, 0.4, rng) or first for _ in range(rng.randint(0, 2))]
        answer = [] if rng.random() < 0.1 else spoil(first, tokens, noise, rng)
        sentences.append((answer, [first, *others]))
    return sentences


def score(sentences: list[tuple[Sentence, list[Sentence]]]) -> float:
    def text(sentence: Sentence) -> str:
        return " ".join(map(str, sentence))

    # sacreBLEU takes references by column, with None where a sentence has fewer.
    columns = [[text(known[i]) if i < len(known) else None for _, known in sentences] for i in range(3)]
    metric = BLEU(tokenize="none", smooth_method="exp", effective_order=True)
    return float(metric.corpus_score([text(answer) for answer, _ in sentences], columns).score)


def main() -> None:
    rng = random.Random(0)
    corpora = [corpus(rng) for _ in range(CORPORA)]
    lines = [json.dumps({"sentences": each, "bleu": score(each)}, separators=(",", ":")) for each in corpora]
    Path(__file__).with_name("bleu.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
