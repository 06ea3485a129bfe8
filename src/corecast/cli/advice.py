"""`corecast predict`, `corecast plan` and `corecast rank`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from corecast.cli.output import Format, show


class By(StrEnum):
    performance = "performance"
    dollar = "dollar"
    watt = "watt"


Results = Annotated[Path | None, Option(help="results/NAME; by default the only one there is.")]
Output = Annotated[Format, Option("--format")]
Budget = Annotated[float | None, Option(min=0, help="Highest price in USD, over all sockets.")]
Watts = Annotated[float | None, Option(min=0, help="Highest rated power, over all sockets.")]
Since = Annotated[int | None, Option(help="Earliest launch year.")]
Vendor = Annotated[list[str] | None, Option(help="Keep this vendor; may be repeated.")]
Segment = Annotated[list[str] | None, Option(help="server, desktop, mobile or embedded; likewise.")]


def predict(
    cpus: Annotated[list[str] | None, Argument(metavar="CPU...", show_default=False)] = None,
    specs: Annotated[Path | None, Option(help="A table of CPUs not yet released.")] = None,
    suite: Annotated[str | None, Option(help="Only this suite's workloads.")] = None,
    sockets: Annotated[int, Option(min=1, help="Sockets in the machine.")] = 1,
    results: Results = None,
    output: Output = Format.table,
) -> None:
    """Estimate each benchmark workload on some CPUs, with 90% intervals."""
    from corecast import api

    show(
        api.predict(cpus or [], specs=specs, suite=suite, sockets=sockets, results=results), output
    )


def plan(
    n: Annotated[int, Option("-n", help="How many CPUs to measure.")] = 10,
    available: Annotated[Path | None, Option(help="A list of the CPUs that you can get.")] = None,
    measured: Annotated[Path | None, Option(help="A list or table of those measured.")] = None,
    budget: Budget = None,
    max_watts: Watts = None,
    since: Since = None,
    vendor: Vendor = None,
    segment: Segment = None,
    results: Results = None,
    output: Output = Format.table,
) -> None:
    """Choose the CPUs on which to measure a new workload."""
    from corecast import api

    filters = api.Filters(budget, max_watts, since, vendor or (), segment or ())
    show(
        api.plan(n, available=available, measured=measured, filters=filters, results=results),
        output,
    )


def rank(
    measurements: Annotated[Path, Argument(help="A table of `cpu` and `seconds` or `score`.")],
    by: Annotated[
        By, Option(help="Rank by performance, or by it per dollar or watt.")
    ] = By.performance,
    sockets: Annotated[
        list[int] | None, Option(min=1, help="Candidates' sockets; by default 1 and as measured.")
    ] = None,
    budget: Budget = None,
    max_watts: Watts = None,
    since: Since = None,
    vendor: Vendor = None,
    segment: Segment = None,
    top: Annotated[int | None, Option(min=1, help="Rows to show: 15 in a table, else all.")] = None,
    plot: Annotated[Path | None, Option(help="Draw price against performance in this PNG.")] = None,
    results: Results = None,
    output: Output = Format.table,
) -> None:
    """Rank every candidate CPU for a workload that you measured on three or more."""
    from corecast import api

    filters = api.Filters(budget, max_watts, since, vendor or (), segment or ())
    table = api.rank(measurements, by=by, sockets=sockets or (), filters=filters, results=results)
    if plot:
        from corecast.report.price_figure import save_price_figure

        save_price_figure(table, plot)
    if output != Format.table:
        return show(table[:top], output)
    unit, shown = table["unit"][0], table[: top or 15]
    work = "score" if unit == "score" else "runs an hour"
    shown.attrs["remarks"] = [
        *table.attrs["remarks"],
        f"The first {len(shown)} of {len(table):,} candidates. Estimates in {unit}, with 90% "
        f"intervals; per_dollar and per_watt in {work}.",
    ]
    columns = ["rank", "cpu", "sockets", "estimate", "low", "high", "chance_best", "price_usd"]
    short = {"performance_per_dollar": "per_dollar", "performance_per_watt": "per_watt"}
    show(shown[[*columns, *short, "evidence"]].rename(columns=short), output)
