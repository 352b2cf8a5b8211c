"""What the functions return. The fields are those of the command's JSON.

A field that the JSON leaves out is None if it is optional, and else empty.
"""
from .common import *  # noqa: F403
from .models import *  # noqa: F403
from .registries import *  # noqa: F403
