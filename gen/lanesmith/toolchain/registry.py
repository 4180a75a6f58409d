"""The toolchain in use."""

from lanesmith.toolchain.aarch64.tools import AArch64Toolchain
from lanesmith.toolchain.interface import Toolchain

TOOLCHAIN: Toolchain = AArch64Toolchain()
