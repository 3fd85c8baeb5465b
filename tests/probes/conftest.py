import numpy as np
import pandas as pd
import pytest
import torch

ALPHABETS = {"Vowels": "aeiou", "Digits": "0123456789", "=Signs<b>": "!?*+%&"}


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """The folder of a small random Llama with shared key heads and one token a byte, and the model itself."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("text") / "tiny llama"
    vocabulary = {token: i for i, token in enumerate(["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())])}
    tokenizer = Tokenizer(models.BPE(vocabulary, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 3, "vocab_size": len(vocabulary)}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(**sizes, **heads, bos_token_id=0, eos_token_id=1, initializer_range=0.2))
    model.save_pretrained(folder)
    return folder, model.eval().requires_grad_(False)


@pytest.fixture(scope="session")
def text_table(tmp_path_factory):
    """Three classes that any model can tell apart, since each has its own characters."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("tables") / "my texts.csv"
    rows = [(label, "".join(rng.choice(list(letters), 12))) for label, letters in ALPHABETS.items() for _ in range(20)]
    pd.DataFrame(rows, columns=["Label", "Text"]).to_csv(path, index=False)
    return path
