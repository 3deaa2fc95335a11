"""The ONNX versions of every graph.

They are stated because onnx's own defaults can be newer than ONNX Runtime accepts.
"""

OPSET = 20
ML_OPSET = 3
IR_VERSION = 10
# The domain of ONNX Runtime's own operators, which has one version.
CONTRIB = "com.microsoft"
