"""Fine-tunes the MiniLM peer, and exports it as ONNX Runtime advises: fuse, then quantise."""

import shutil
import warnings
from pathlib import Path

import msgspec
import onnx
import torch
from msgspec.structs import replace
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from assay.features.tokens import Tokens
from assay_training import checkpoints, training
from assay_training.models.transformer import Transformer
from assay_training.recipe import Recipe
from assay_training.recipe_files import load_recipe
from benchmarks.speed.peers import minilm
from benchmarks.speed.workloads import Workload

_INPUTS = ["input_ids", "attention_mask"]


def fine_tuned(workload: Workload) -> Path:
    """Its run folder."""
    run = workload.cache / f"minilm-{workload.name}.run"
    if not (run / "fitted.pickle").exists():
        training.train(_recipe(workload), workload.sources, run)
    return run


def _recipe(workload: Workload) -> Recipe:
    """The default's rows need weights, so there it is trained as that recipe's own encoder is."""
    recipe = load_recipe(str(Path(__file__).with_name("minilm.toml")))
    if workload.name == "constraint":
        return recipe
    member = workload.recipe.members["encoder"]
    own = member.model
    assert isinstance(own, Transformer)
    model = Transformer(
        own.pretrained, 6, own.epochs, own.learning_rate, epoch_items=own.epoch_items
    )
    return replace(recipe, members={"encoder": replace(member, model=model, deferred=False)})


def export(run: Path, folder: Path) -> None:
    """From a run folder, which has the model as torch fitted it."""
    fitted = checkpoints.load(run / "fitted.pickle")
    module, spec = fitted.models["encoder"].module, fitted.manifest.experts["encoder"]
    assert isinstance(spec.features, Tokens)
    # The optimiser knows attention only in this form, as the older exporter traces it.
    module.body.set_attn_implementation("eager")
    plain, config = folder / "float.onnx", module.body.config
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (torch.ones(2, 8, dtype=torch.int64), torch.ones(2, 8, dtype=torch.int64).tril(5)),
            plain,
            dynamo=False,
            opset_version=17,
            input_names=_INPUTS,
            dynamic_axes={name: {0: "post", 1: "token"} for name in _INPUTS},
        )
    fused = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size)
    if fused.get_fused_operator_statistics()["Attention"] != config.num_hidden_layers:
        raise RuntimeError("the peer's attention was not fused, so it would be unfairly slow")
    fused.save_model_to_file(str(plain))
    quantize_dynamic(
        plain,
        folder / minilm.GRAPH_FILE,
        per_channel=True,
        reduce_range=True,  # Its advice for processors without VNNI.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    plain.unlink()
    shutil.copy(run / fitted.assets["encoder"] / minilm.TOKENIZER_FILE, folder)
    features = spec.features
    settings = minilm.Settings(features.cleaning, features.max_tokens, spec.scale, spec.offset)
    (folder / minilm.SETTINGS_FILE).write_bytes(msgspec.json.encode(settings))
