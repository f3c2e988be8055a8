"""A small Transformer learns to reverse digits. Run it, and beside it: attnlab runs/reverse"""

import sys

import torch
from torch import Tensor, nn

import attnlab

LENGTH, WIDTH = 10, 64


class Reverser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(10, WIDTH)
        self.positions = nn.Parameter(torch.randn(LENGTH, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, nhead=4, dim_feedforward=128, dropout=0.0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, num_layers=2)
        self.output = nn.Linear(WIDTH, 10)

    def forward(self, digits: Tensor) -> Tensor:
        return self.output(self.encoder(self.embedding(digits) + self.positions))


def train(steps: int, recorder: attnlab.Recorder | None) -> None:
    torch.manual_seed(0)
    model = Reverser()
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-4)
    probe = torch.tensor([[3, 1, 4, 1, 5, 9, 2, 6, 5, 8]])
    for step in range(steps + 1):
        digits = torch.randint(10, (32, LENGTH))
        logits = model(digits)
        loss = nn.functional.cross_entropy(logits.mT, digits.flip(1))
        accuracy = (logits.argmax(-1) == digits.flip(1)).float().mean()
        if recorder:
            recorder.log(step, loss=loss.item(), accuracy=accuracy.item())
        if recorder and step % 20 == 0:
            with recorder.capture(model, step, tokens=probe[0]):
                model(probe)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else 400, attnlab.Recorder("runs/reverse", overwrite=True))
