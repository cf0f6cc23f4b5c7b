"""The systems that the kernels can be built for."""

import platform
from typing import NamedTuple

C_LIBRARY = (
    *("acos", "asin", "atan", "atan2", "cbrt", "cos", "cosh", "exp", "exp2", "expm1", "fmod"),
    *("hypot", "ldexp", "log", "log10", "log1p", "log2", "nextafter", "pow", "round", "sin"),
    *("sinh", "tan", "tanh", "free", "malloc", "memcmp", "memcpy", "memmove", "memset"),
    *("ceil", "copysign", "fabs", "floor", "rint", "trunc"),
)
"""All that a kernel may call. It is the C library that Python's own `math` calls."""


class Target(NamedTuple):
    llvm: str
    cpu: str
    zig: str
    wheel_tag: str

    @property
    def may_have_avx2(self) -> bool:
        return self.llvm.startswith("x86_64")

    @property
    def file_name(self) -> str:
        return "_kernels.pyd" if "windows" in self.zig else "_kernels.abi3.so"


# x86-64-v2 is what numpy asks for. It rounds without a call to the C library.
TARGETS = {
    "linux-x86_64": Target(
        "x86_64-unknown-linux-gnu", "x86-64-v2", "x86_64-linux-gnu.2.17", "manylinux2014_x86_64"
    ),
    "linux-aarch64": Target(
        "aarch64-unknown-linux-gnu", "generic", "aarch64-linux-gnu.2.17", "manylinux2014_aarch64"
    ),
    "windows-amd64": Target(
        "x86_64-pc-windows-msvc", "x86-64-v2", "x86_64-windows-gnu", "win_amd64"
    ),
    "macos-x86_64": Target(
        "x86_64-apple-macosx11.0", "x86-64-v2", "x86_64-macos.11.0", "macosx_11_0_x86_64"
    ),
    "macos-arm64": Target(
        "arm64-apple-macosx11.0", "apple-m1", "aarch64-macos.11.0", "macosx_11_0_arm64"
    ),
}


def target_named(name: str | None) -> Target:
    """With no name, the system that this is."""
    if not name:
        system = platform.system().lower().replace("darwin", "macos")
        name = f"{system}-{platform.machine().lower()}"
    if name not in TARGETS:
        raise SystemExit(f"ecs-keep cannot be built for {name}, only for {', '.join(TARGETS)}.")
    return TARGETS[name]
