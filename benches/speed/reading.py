"""Reading long prompts, against transformers and against the best matrix product. `run avx2` starts this."""

import sys

import torch
import transformers
from inference import GPT2, SHORT, SMOL, Peer, best, ours

SENTENCE = "She opened the window because the room was too warm, and sat. "
SIDE = 2048


def least_times(peer: Peer, name: str, text: str) -> tuple[float, float, float]:
    """Ours, the peer's and the product's. They take turns, so that a slow minute falls on all alike."""
    tensor = torch.rand(SIDE, SIDE)
    array = tensor.numpy()

    def turn() -> list[float]:
        own = [ours(name, one, 1) for one in (text, SHORT)]
        theirs = [peer.seconds(one, 1) for one in (text, SHORT)]
        # PyTorch's product is the faster on Intel's processors, and NumPy's on AMD's.
        product = min(best(lambda: tensor @ tensor), best(lambda: array @ array))
        return [*own, *theirs, product]

    own, own_short, theirs, their_short, product = map(min, zip(*(turn() for _ in range(3))))
    return own - own_short, theirs - their_short, product


def operations(peer: Peer, tokens: int) -> int:
    """Two for each weight of the blocks and each token, and attention's two products under the causal mask."""
    config = peer.model.config
    weights = sum(tensor.numel() for name, tensor in peer.model.named_parameters() if any(map(str.isdigit, name)))
    return int(2 * tokens * (weights + tokens * config.num_hidden_layers * config.hidden_size))


def main() -> None:
    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    ratios = []
    for name in [GPT2, SMOL]:
        peer = Peer(name)
        for text in [SENTENCE * 20, SENTENCE * 70]:
            tokens = peer.ids(text).numel()
            own, theirs, product = least_times(peer, name, text)
            rate = (operations(peer, tokens) - operations(peer, peer.ids(SHORT).numel())) / own
            share = rate / (2 * SIDE**3 / product)
            print(f"{name}, {tokens} tokens: {theirs / own:.2f}x, wanted 1.2x; {share:.0%} of the best product")
            ratios.append(theirs / own)
    sys.exit(min(ratios) < 1.2)


if __name__ == "__main__":
    main()
