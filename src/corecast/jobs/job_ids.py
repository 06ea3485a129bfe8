"""A cluster job's id, out of what a submit command prints, and which scheduler gave it."""

import re
from dataclasses import dataclass

PBS, SGE, LSF, SLURM = "PBS", "SGE", "LSF", "Slurm"
ANY = (PBS, SGE, LSF, SLURM)
_SUBMIT_COMMANDS = {"qsub": (PBS, SGE), "bsub": (LSF,), "sbatch": (SLURM,)}
# From the most telling to the least.
_FORMATS = (
    (r"Job <(?P<id>\d+)> is submitted", (LSF,)),
    (r'Your job (?P<id>\d+)(?= \(".*"\) has been submitted|$)', (SGE,)),
    (r"Submitted batch job (?P<id>\d+)( on cluster (?P<cluster>[\w.-]+))?$", (SLURM,)),
    (r"^(?P<id>\d+);(?P<cluster>[\w.-]+)$", (SLURM,)),
    # A server's name starts with a letter or is a container's, unlike the rest of 2.5h or 3.5TB.
    (r"^(?P<id>\d+\.([A-Za-z][\w.-]*|(?=\d*[a-f])[\da-f]{12}))$", (PBS,)),
    (r"^(?P<id>\d+)\Z", ANY),  # only on the last line, since a banner may hold any number
)


@dataclass(frozen=True)
class Submitted:
    id: str
    schedulers: tuple[str, ...]
    """Those that print this format."""
    cluster: str | None
    words: str
    """The part of the output that says all this. It is safe between a shell's quotes."""

    @property
    def number(self) -> str:
        """Without PBS's server, which its messages may spell otherwise."""
        return self.id.partition(".")[0]


def submitted(output: str) -> Submitted | None:
    """None also if the output names two jobs: the wrong one may be another of the user's."""
    text = "\n".join(line.strip() for line in output.strip().splitlines())
    jobs = [
        Submitted(found["id"], schedulers, found.groupdict().get("cluster"), found[0])
        for pattern, schedulers in _FORMATS
        for found in re.finditer(pattern, text, re.ASCII | re.MULTILINE)
    ]
    agree = all(job.id in (jobs[0].id, jobs[0].number) for job in jobs)
    return jobs[0] if jobs and agree else None


def schedulers_of(submit_command: str) -> tuple[str, ...]:
    """Any, for a script of the user's."""
    found = re.search(rf"(?<![\w.-])({'|'.join(_SUBMIT_COMMANDS)})(?![\w./-])", submit_command)
    return _SUBMIT_COMMANDS[found[0]] if found else ANY
