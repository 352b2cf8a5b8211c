"""NumPy arrays as TensorFlow's tensors, and when two results count as the same."""
import ml_dtypes
import numpy as np
from c_api import STRING, RawTensor
from numpy.typing import NDArray
from protos import DataType

Array = NDArray[np.generic]

# The quantized dtypes are integers under a field name, as in TensorFlow's own Python.
DTYPES: dict[str, np.dtype[np.generic]] = {
    "float": np.dtype("float32"), "double": np.dtype("float64"), "half": np.dtype("float16"),
    "bfloat16": np.dtype(ml_dtypes.bfloat16), "string": np.dtype(object),
    **{name: np.dtype(name) for name in ("bool", "complex64", "complex128")},
    **{f"{sign}int{bits}": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{"q" + name: np.dtype([("q" + name, name)]) for name in ("int8", "uint8", "int16", "uint16", "int32")},
}
NAMES = {dtype: name for name, dtype in DTYPES.items()}
FLOATS = ("float", "double", "half", "bfloat16")
COMPLEX = ("complex64", "complex128")
TOLERANCE = {"half": 1e-2, "bfloat16": 4e-2}


def enum(name: str) -> int:
    return int(DataType.Value("DT_" + name.upper()))


def dtype_name(number: int) -> str:
    return str(DataType.Name(number))[3:].lower()


def to_raw(array: Array) -> RawTensor:
    items = tuple(array.ravel().tolist()) if array.dtype == object else (array.tobytes(),)
    return enum(NAMES[array.dtype]), array.shape, items


def from_raw(raw: RawTensor) -> Array:
    dtype, shape, items = raw
    if dtype == STRING:
        return np.array(items, object).reshape(shape)
    return np.frombuffer(items[0], DTYPES.get(dtype_name(dtype), np.dtype("uint8"))).reshape(shape)


def same(first: RawTensor, second: RawTensor) -> bool:
    """Floats may differ in their last bits, relative to the largest finite value."""
    name = dtype_name(first[0])
    # A recorded graph has plain integers for the quantized ones.
    if first[1:] == second[1:] and name.removeprefix("q") == dtype_name(second[0]).removeprefix("q"):
        return True
    if first[:2] != second[:2] or name not in FLOATS + COMPLEX:
        return False
    with np.errstate(all="ignore"):
        a, b = (from_raw(raw).astype(np.complex128).ravel().view(np.float64) for raw in (first, second))
        tolerance = TOLERANCE.get(name, 1e-4)
        scale = np.abs(b[np.isfinite(b)]).max(initial=1e-2)
        return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance * scale, equal_nan=True))


def show(raw: RawTensor, most: int = 12) -> str:
    """A tensor on one line: its shape, unless it is a vector, and its first values."""
    if 0 in raw[1]:  # Its other sizes can be garbage, which NumPy would reject.
        return "[]" if len(raw[1]) == 1 else "x".join(map(str, raw[1])) + " []"
    array = from_raw(raw)
    items = [item[0] if isinstance(item, tuple) else item for item in array.ravel()[:most].tolist()]
    words = [f"{item:.6g}" if isinstance(item, float | complex) else repr(item).removeprefix("b") for item in items]
    text = ", ".join(words + ["..."] * (array.size > most))
    if array.ndim == 0:
        return text
    return ("" if array.ndim == 1 else "x".join(map(str, array.shape)) + " ") + f"[{text}]"
