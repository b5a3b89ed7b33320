"""Fetches a SmolLM2 model and writes it as GGUF: `convert.py MODEL FILE`.

llama.cpp's own converter needs PyTorch, which is many times the size of the model.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray


def fetch(model: str, file: str) -> bytes:
    return Path(hf_hub_download(model, file)).read_bytes()


def describe(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Any) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_add_bos_token(False)


def add_tensors(writer: gguf.GGUFWriter, config: Any, weights: bytes) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize(weights):
        values = from_bfloat16(tensor)
        if name.endswith("q_proj.weight"):
            values = interleave_halves(values, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            values = interleave_halves(values, config["num_key_value_heads"])
        known_as = names.get_name(name, try_suffixes=[".weight"])
        assert known_as, f"llama.cpp has no name for {name}"
        # llama.cpp wants the norms, which are the only vectors, in full precision.
        writer.add_tensor(known_as, values if values.ndim == 1 else values.astype(np.float16))


def from_bfloat16(tensor: Any) -> NDArray[np.float32]:
    """NumPy lacks that type, which is the upper half of a float32."""
    assert tensor["dtype"] == "BF16", tensor["dtype"]
    bits = np.frombuffer(tensor["data"], dtype="<u2").astype(np.uint32) << 16
    return bits.view(np.float32).reshape(tensor["shape"])


def interleave_halves(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates each row with one in its head's other half; llama.cpp, with the next."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def convert(model: str, file: str) -> None:
    config = json.loads(fetch(model, "config.json"))
    writer = gguf.GGUFWriter(file, "llama")
    describe(writer, config)
    add_tokenizer(writer, json.loads(fetch(model, "tokenizer.json")))
    writer.add_chat_template(json.loads(fetch(model, "tokenizer_config.json"))["chat_template"])
    add_tensors(writer, config, fetch(model, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
