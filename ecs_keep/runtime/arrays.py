"""How a kernel's annotations name its arrays.

A bare `NDArray[dtype]` has one dimension and no gaps. `Annotated[.., Layout(..)]` says otherwise.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_keep.native.signatures import Layout as Layout

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Floats2: TypeAlias = Annotated[Floats, Layout(rank=2)]
Ints2: TypeAlias = Annotated[Ints, Layout(rank=2)]
Bytes2: TypeAlias = Annotated[Bytes, Layout(rank=2)]
