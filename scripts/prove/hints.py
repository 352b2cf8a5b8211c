"""Names for the types in cases. TensorFlow and NumPy are not there when types are checked."""
from typing import Any, Callable

DType = Any
Op = Callable[..., Any]
Tensor = Any
Values = Any  # what NumPy can make an array of
