"""A cluster job's id, out of what a submit command prints, and which scheduler gave it."""

import re
from dataclasses import dataclass

PBS, SGE, LSF, SLURM = "PBS", "SGE", "LSF", "Slurm"
ANY = (PBS, SGE, LSF, SLURM)
_SUBMIT_COMMANDS = {"qsub": (PBS, SGE), "bsub": (LSF,), "sbatch": (SLURM,)}
# From the most telling to the least, since a site's banner may hold any number.
_FORMATS = (
    (r"Job <(?P<id>\d+)> is submitted", (LSF,)),
    (r'Your job (?P<id>\d+)(?= \(".*"\) has been submitted|$)', (SGE,)),
    (r"Submitted batch job (?P<id>\d+)( on cluster (?P<cluster>[\w.-]+))?$", (SLURM,)),
    (r"^(?P<id>\d+);(?P<cluster>[\w.-]+)$", (SLURM,)),
    (r"^(?P<id>\d+\.(?=[\w.-]*[A-Za-z])\w[\w.-]*)$", (PBS,)),
    (r"^(?P<id>\d+)$", ANY),
)


@dataclass(frozen=True)
class Submitted:
    id: str
    schedulers: tuple[str, ...]
    """Those that print this format."""
    cluster: str | None
    words: str
    """The part of the output that says all this. It is safe between a shell's quotes."""


def submitted(output: str) -> Submitted | None:
    """Of several lines in one format the last counts, as a banner comes first."""
    lines = [line.strip() for line in reversed(output.splitlines())]
    for pattern, schedulers in _FORMATS:
        for line in lines:
            if found := re.search(pattern, line, re.ASCII):
                cluster = found.groupdict().get("cluster")
                return Submitted(found["id"], schedulers, cluster, found[0])
    return None


def schedulers_of(submit_command: str) -> tuple[str, ...]:
    """Any, for a script of the user's."""
    found = re.search(rf"(?<![\w.-])({'|'.join(_SUBMIT_COMMANDS)})(?![\w./-])", submit_command)
    return _SUBMIT_COMMANDS[found[0]] if found else ANY
