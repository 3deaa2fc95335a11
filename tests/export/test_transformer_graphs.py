"""Each form of a transformer's graph says what the model says, whatever else is in the call."""

import numpy as np
import onnx
import pytest
import torch
import transformers

from assay.graphs import Graph, TransformerGraph
from assay.passages import padded
from assay_export.quantisation import round_weights
from assay_export.torch_graph import write_torch_graphs
from assay_training.models.transformer import Classifier

SIZES = {"vocab_size": 60, "max_position_embeddings": 40, "num_attention_heads": 2}
BERT = SIZES | {"hidden_size": 32, "num_hidden_layers": 2, "intermediate_size": 64}
CONFIGS = {
    "bert": BERT,
    "roberta": BERT,
    "xlm-roberta": BERT,
    "camembert": BERT,
    "distilbert": SIZES | {"dim": 32, "n_layers": 2, "hidden_dim": 64},
}
TOLERANCES = {"float": 1e-5, "half": 5e-3, "int8": 5e-2}
RANDOM = np.random.default_rng(0)
# Id 1 is RoBERTa's padding, which a text can spell out.
ROWS = [RANDOM.integers(1, 60, n).tolist() for n in (2, 9, 9, 9, 30, 30, 17, 38)] + [[5, 1, 7]]
TENSORS = padded(ROWS)


def classifier(kind, **settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **settings)
    module = Classifier(transformers.AutoModel.from_config(config)).eval()
    # A new model's biases are 0 and its norms are 1, which would hide one that is left out.
    for parameter in module.parameters():
        parameter.data += torch.randn_like(parameter) * 0.15
    round_weights(module.body)
    return module


def said_by(module):
    with torch.no_grad():
        return module(**{name: torch.from_numpy(one) for name, one in TENSORS.items()}).numpy()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_torch_graphs(made := tmp_path_factory.mktemp("bert"), classifier("bert", **BERT))
    return made


@pytest.mark.parametrize("kind", CONFIGS)
def test_every_form_of_berts_kin_gives_the_models_logits(kind, tmp_path):
    write_torch_graphs(tmp_path, module := classifier(kind, **CONFIGS[kind]))
    expected = said_by(module)
    assert expected.std() > 2 * max(TOLERANCES.values())
    for form, tolerance in TOLERANCES.items():
        assert (tmp_path / f"{form}.onnx").exists()
        assert TransformerGraph(tmp_path, form)(TENSORS) == pytest.approx(expected, abs=tolerance)
    for form in ("float", "half"):
        with_padding = Graph(tmp_path / f"{form}.onnx")(TENSORS)
        assert with_padding == pytest.approx(expected, abs=TOLERANCES[form])


def test_another_architecture_is_traced_and_ignores_its_batch_mates_too(tmp_path):
    module = classifier("bert", **BERT | {"hidden_act": "relu", "num_hidden_layers": 1})
    write_torch_graphs(tmp_path, module)
    assert not (tmp_path / "half.onnx").exists()
    for form, tolerance in {"half": TOLERANCES["float"], "int8": TOLERANCES["int8"]}.items():
        graph = TransformerGraph(tmp_path, form, threads=1)
        assert graph(TENSORS) == pytest.approx(said_by(module), abs=tolerance)
        assert graph(TENSORS) == pytest.approx([graph(padded([r]))[0] for r in ROWS], abs=1e-6)


@pytest.mark.parametrize("threads", [1, 3])
def test_in_int8_a_row_gets_the_same_logit_alone_and_among_many(folder, threads):
    random = np.random.default_rng(1)
    rows = [random.integers(0, 60, n).tolist() for n in random.choice([3, 10, 11, 33], 150)]
    graph = TransformerGraph(folder, threads=threads)
    alone = [graph(padded([row]))[0] for row in rows]
    assert graph(padded(rows)) == pytest.approx(alone, abs=1e-6)


def test_all_forms_read_one_copy_of_int8_weights(folder):
    def stored(form):
        graph = onnx.load(folder / f"{form}.onnx", load_external_data=False).graph
        return {
            (onnx.external_data_helper.ExternalDataInfo(tensor).offset, tensor.data_type)
            for tensor in graph.initializer
            if tensor.external_data
        }

    assert stored("float") == stored("half") == stored("int8")
    assert {data_type for _, data_type in stored("float")} == {onnx.TensorProto.INT8}
    matrices = 32 * (60 + 40) + 2 * 32 * (4 * 32 + 2 * 64)
    assert (folder / "weights.bin").stat().st_size == matrices
