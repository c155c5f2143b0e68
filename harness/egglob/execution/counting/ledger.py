"""What the judge shares with the counter."""

import ctypes

from egglob.model import Timing


class Ledger(ctypes.Structure):
    """As in counter/counter.h. The judge reads and writes it only while the worker is frozen."""

    _fields_ = (
        ("instructions", ctypes.c_int64),
        ("slept_ns", ctypes.c_int64),
        ("lead", ctypes.c_int64),
        ("limit_ns", ctypes.c_int64),
        ("mips", ctypes.c_double),
        ("seed", ctypes.c_uint64),
        ("has_trespassed", ctypes.c_bool),
    )

    def since(self, instructions: int = 0, slept_ns: int = 0) -> Timing:
        """The time from when those two had these values."""
        cpu_ns = int((self.instructions - instructions) * 1000 / self.mips)
        wall_ns = cpu_ns + self.slept_ns - slept_ns
        return Timing(cpu_ns, wall_ns, instructions=self.instructions - instructions)

    def zero_clocks(self) -> None:
        self.lead = -self.instructions

    def round_clocks(self) -> None:
        """Move them on to a tenth of a second, since the cost of loading differs by machine."""
        self.lead += -(self.instructions + self.lead) % round(self.mips * 1e5)
