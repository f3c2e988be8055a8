"""Reading long prompts, against transformers and against the best matrix product. `run avx2` starts this."""

import sys

import torch
import transformers
from inference import GPT2, SHORT, SMOL, Peer, best, ours

SENTENCE = "She opened the window because the room was too warm, and sat. "


def best_product() -> float:
    square = torch.rand(2048, 2048)
    return 2 * 2048**3 / best(lambda: square @ square)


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
            own, theirs = ours(name, text, 1) - ours(name, SHORT, 1), peer.seconds(text, 1) - peer.seconds(SHORT, 1)
            share = (operations(peer, tokens) - operations(peer, peer.ids(SHORT).numel())) / own / best_product()
            print(f"{name}, {tokens} tokens: {theirs / own:.2f}x, wanted 1.2x; {share:.0%} of the best product")
            ratios.append(theirs / own)
    sys.exit(min(ratios) < 1.2)


if __name__ == "__main__":
    main()
