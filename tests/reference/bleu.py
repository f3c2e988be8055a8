"""Writes bleu.json and sacrebleu.json: seeded random corpora with the score that sacreBLEU gives each.

The tests of the same names in src/train/ read them. Run: python tests/reference/bleu.py
"""

import json
import random
from pathlib import Path

from sacrebleu.metrics import BLEU

Sentence = list[int]
CORPORA = 150
CHINESE = ["他说“明天3.5点见”。", "我们在2024年用GPU训练了模型…", "这本书非常有意思、也很便宜。"]
JAPANESE_AND_THAI = ["今日の午後は雨が降ります。", "この本はとても面白い", "พรุ่งนี้เราจะไปห้องสมุด"]
TEXTS = [
    "The otter, it seems, paid $3,000.50 (in 1999-2000) for a well-known fence.",
    "L'œuf n'est pas « cuit » ; c'est l\u2019été… n'est-ce pas?",
    "Tom &amp; Ann wrote &quot;a&lt;b&quot; at 5.30 p.m., didn't they?!",
    "Am 3. Mai kostete es 1.200,5 € \u2013 „zu viel“, sagte er.",
    "수달이 울타리를 칠한다. 정말로, 3.5번!",
    "a/b [c] {d} e_f g~h i|j k\\\\l m^n `o` #1 *2 +3 =4 @5 ...6 ,7 8, 9.",
]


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


def plain_corpus(rng: random.Random, texts: list[str], tokenizer: str) -> object:
    """Answers that are their first references with some letters dropped, replaced or doubled; and their score."""
    noise = rng.choice([0, 0.02, 0.1, 0.3])
    count = rng.randint(1, 2)
    answers, references = [], []
    for text in rng.sample(texts, rng.randint(1, 3)):
        letters = spoil([ord(letter) for letter in text], range(32, 65), noise, rng)
        answers.append("".join(map(chr, letters[: rng.choice([8, 999, 999])])))
        references.append([text, rng.choice(texts)][:count])
    found = BLEU(tokenize=tokenizer).corpus_score(answers, list(zip(*references, strict=True)))
    return [list(zip(answers, references, strict=True)), tokenizer, found.score]


def write(name: str, rows: list[object]) -> None:
    lines = [json.dumps(row, separators=(",", ":")) for row in rows]
    Path(__file__).with_name(name).write_text("[\n" + ",\n".join(lines) + "\n]\n")


def main() -> None:
    rng = random.Random(0)
    corpora = [corpus(rng) for _ in range(CORPORA)]
    write("bleu.json", [{"sentences": each, "bleu": score(each)} for each in corpora])
    kinds = [(TEXTS, "13a")] * 30 + [(CHINESE, "zh"), (JAPANESE_AND_THAI, "char")] * 8
    write("sacrebleu.json", [plain_corpus(rng, *kind) for kind in kinds])


if __name__ == "__main__":
    main()
