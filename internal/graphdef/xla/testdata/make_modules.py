"""Writes the .mlirbc files beside it, with the Python of TensorFlow 2.19.

Each version of StableHLO has its own version of MLIR's bytecode.
"""
from pathlib import Path

from tensorflow.compiler.mlir.stablehlo import stablehlo

MODULE = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %y = stablehlo.custom_call @Sharding(%x) {backend_config = "lapack_decoy"} : (tensor<4xf32>) -> tensor<4xf32>
  %sum = "stablehlo.reduce"(%y, %zero) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.custom_call @TARGET(%b, %a, %b) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %z = stablehlo.add %y, %x : tensor<4xf32>
  return %z : tensor<4xf32>
}"""

for version, target in [("0.9.0", "Qr"), ("0.10.0", "one"), ("0.12.0", "three"), ("0.14.0", "four"), ("1.9.1", "lapack_sgetrf")]:
    bytecode = stablehlo.serialize_portable_artifact_str(MODULE.replace("TARGET", target), version)
    Path(__file__).with_name(version + ".mlirbc").write_bytes(bytecode)
