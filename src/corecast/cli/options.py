"""The options that several advice commands share."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from corecast import api
from corecast.cli.output import Format
from corecast.errors import InputError

Results = Annotated[
    Path | None, Option(help="results/NAME; by default the only or the public one.")
]
Output = Annotated[Format, Option("--format")]
Like = Annotated[str | None, Option(metavar="WORD", help="compile, render, ...; see `workloads`.")]
Workload = Annotated[
    list[str] | None,
    Option(metavar="NAME[=WEIGHT]", help="One of your measured workloads; repeat it for a mix."),
]
Better = Annotated[
    str | None, Option(metavar="higher|lower", help="Which way your measurements are better.")
]
Specs = Annotated[Path | None, Option(help="A table of CPUs not yet released.")]
Prices = Annotated[
    list[Path] | None, Option(help="A table of names and prices, or a price list; may be repeated.")
]
Region = Annotated[
    list[str] | None, Option(metavar="NAME", help="Instances at the prices there; may be repeated.")
]
Pricing = Annotated[
    str | None,
    Option(metavar="on-demand|spot|1y|3y", help="How you pay; 1y and 3y commit for years."),
]
Budget = Annotated[
    float | None, Option(min=0, help="Most USD for all CPUs, or an instance's hour.")
]
Watts = Annotated[float | None, Option(min=0, help="Highest rated power, over all sockets.")]
Since = Annotated[int | None, Option(help="Earliest launch year.")]
Vendor = Annotated[list[str] | None, Option(help="Keep this vendor; may be repeated.")]
Segment = Annotated[
    list[str] | None, Option(help="server, desktop, mobile or embedded; may be repeated.")
]
Cloud = Annotated[
    bool | None,
    Option(
        "--cloud/--no-cloud",
        help="Instances or CPUs; by default instances if you name any.",
        show_default=False,
    ),
]
Provider = Annotated[list[str] | None, Option(help="aws, azure, gcp, ...; may be repeated.")]
Architecture = Annotated[
    list[str] | None, Option("--architecture", "--arch", help="x86_64 or arm64.")
]
Vcpus = Annotated[str | None, Option(metavar="N[-M]", help="Instances of so many vCPUs.")]
Memory = Annotated[
    float | None, Option(min=0, metavar="GB", help="The least memory of an instance.")
]
Include = Annotated[list[str] | None, Option(help="Admit burstable, gpu or bare-metal types.")]


def filters(options: dict[str, Any]) -> "api.Filters":
    """From a command's options, which have the names of the fields."""
    given: dict[str, Any] = options | {"vcpus": _vcpu_range(options["vcpus"])}
    names = (field.name for field in fields(api.Filters))
    return api.Filters(**{name: given[name] for name in names if given[name] not in (None, ())})


def _vcpu_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r" *(\d{1,6}) *(?:[-–] *(\d{1,6}) *)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise InputError(f"--vcpus is {text!r}. Write a count or a range, such as 8 or 4-16.")
    return int(found[1]), int(found[2] or found[1])
