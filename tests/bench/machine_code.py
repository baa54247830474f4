"""Reads CUDA kernels' registers and loops from their machine code, as cuobjdump lists it."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(@!?U?P\d\s+)?([A-Z0-9_.]+)([^;]*);")


@dataclass(frozen=True)
class Instruction:
    address: int
    is_predicated: bool
    opcode: str
    operands: str

    @property
    def target(self):
        """Where it branches to, if it is a branch."""
        found = re.search(r"0x([0-9a-f]+)\s*$", self.operands)
        return int(found[1], 16) if found and self.opcode.split(".")[0] == "BRA" else None

    @property
    def may_fall_through(self):
        is_conditional = self.is_predicated or "," in self.operands
        return is_conditional or self.opcode.split(".")[0] not in ("BRA", "EXIT", "RET")


@dataclass
class Loop:
    """`own` leaves out the instructions of the loops inside this one, which are in `inner`."""

    own: list
    inner: list

    def count(self, opcode=""):
        """How many of its own instructions have an opcode that starts with this pattern."""
        return sum(bool(re.match(opcode, one.opcode)) for one in self.own)


@dataclass
class Kernel:
    name: str
    registers: int
    stack_bytes: int  # Spilled registers and local arrays.
    instructions: list

    def loops(self):
        """Each is what can reach a backward branch without passing that branch's target."""
        before = defaultdict(list)
        for one, following in zip(self.instructions, self.instructions[1:], strict=False):
            if one.may_fall_through:
                before[following.address].append(one.address)
            if one.target is not None:
                before[one.target].append(one.address)
        bodies = defaultdict(set)
        for one in self.instructions:
            if one.target is None or one.target >= one.address:
                continue
            body, waiting = {one.target}, [one.address]
            while waiting:
                if (address := waiting.pop()) not in body:
                    body.add(address)
                    waiting += before[address]
            if 0 not in body:  # Otherwise it is only a jump back from code that was set aside.
                bodies[one.target] |= body
        loops = []
        for body in sorted(bodies.values(), key=len):
            nested = [(other, loop) for other, loop in loops if other < body]
            inner = [loop for one, loop in nested if not any(one < other for other, _ in nested)]
            own = body.difference(*(other for other, _ in nested))
            loops.append((body, Loop([i for i in self.instructions if i.address in own], inner)))
        return [loop for _, loop in loops]


def cuobjdump(build, *words):
    """Takes the toolkit's program, or else the one that scripts/python_tools.sh installed."""
    folders = [str(one) for one in Path(build).glob("python-tools/lib/*/*/nvidia/*/bin")]
    path = os.pathsep.join([*folders, os.environ["PATH"]])
    program = shutil.which("cuobjdump", path=path)
    if not program:
        raise SystemExit("cuobjdump is missing; scripts/python_tools.sh installs it")
    return subprocess.check_output([program, *words], text=True, env=os.environ | {"PATH": path})


def read_kernels(build, binary, architecture):
    """The kernels that an object file, library or program has for an architecture such as 90."""
    only = ["-arch", f"sm_{architecture}", binary]
    usage = cuobjdump(build, "-res-usage", *only)
    resources = {
        name: (int(registers), int(stack))
        for name, registers, stack in re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)", usage)
    }
    plain = subprocess.check_output(["c++filt"], input="\n".join(resources), text=True)
    plain = re.sub(r"teravox::|gpu::|\(anonymous namespace\)::|void ", "", plain)
    plain = re.sub(r"\((\w+)\)(\d)", r"\1 \2", plain)  # An enum's value, as "Density 0".
    names = dict(zip(resources, plain.splitlines(), strict=True))
    kernels = []
    for part in cuobjdump(build, "-sass", *only).split("Function : ")[1:]:
        name = part.split(maxsplit=1)[0]
        instructions = [
            Instruction(int(address, 16), bool(predicate), opcode, operands)
            for address, predicate, opcode, operands in INSTRUCTION.findall(part)
        ]
        kernels.append(Kernel(names[name].split("(")[0], *resources[name], instructions))
    return kernels
