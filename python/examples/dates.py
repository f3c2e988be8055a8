"""A date converter with Bahdanau's attention, written by hand. Run it, and beside it: attnlab runs/dates"""

import datetime
import random
import sys

import torch
from torch import Tensor, nn

import attnlab

LETTERS = sorted(set("^0123456789- JanFebMarAprMayJunJulAugSepOctNovDec"))
WIDTH = 48


def ids(texts: list[str]) -> Tensor:
    return torch.tensor([[LETTERS.index(letter) for letter in text] for text in texts])


class Converter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(LETTERS), WIDTH)
        self.encoder = nn.GRU(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.GRUCell(2 * WIDTH, WIDTH)
        self.w, self.u, self.v = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)
        self.output = nn.Linear(2 * WIDTH, len(LETTERS))

    def forward(self, sources: list[str], targets: list[str]) -> tuple[Tensor, Tensor]:
        memory, _ = self.encoder(self.embedding(ids(sources)))  # [batch, keys, width]
        keys = self.u(memory)
        state = torch.zeros(len(sources), WIDTH)
        logits, rows = [], []
        for previous in self.embedding(ids(["^" + target[:-1] for target in targets])).unbind(1):
            weights = self.v(torch.tanh(self.w(state)[:, None] + keys)).softmax(dim=1)  # [batch, keys, 1]
            context = (weights * memory).sum(dim=1)
            state = self.decoder(torch.cat([previous, context], dim=-1), state)
            logits.append(self.output(torch.cat([state, context], dim=-1)))
            rows.append(weights[..., 0])
        loss = nn.functional.cross_entropy(torch.stack(logits, dim=2), ids(targets))
        return loss, torch.stack(rows, dim=1)  # [batch, queries, keys]


def main(steps: int) -> None:
    torch.manual_seed(0)
    random.seed(0)
    model = Converter()
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    recorder = attnlab.Recorder("runs/dates", overwrite=True)
    for step in range(steps + 1):
        days = [datetime.date(1950, 1, 1) + datetime.timedelta(random.randrange(36_500)) for _ in range(32)]
        loss, _ = model([day.strftime("%d %b %Y") for day in days], [day.isoformat() for day in days])
        recorder.log(step, loss=loss.item())
        if step % 10 == 0:
            for source, target in [("17 Mar 1984", "1984-03-17"), ("05 Nov 2031", "2031-11-05")]:
                _, weights = model([source], [target])
                recorder.attention("cross", weights[0], step, query_tokens=target, key_tokens=source, input=source)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
