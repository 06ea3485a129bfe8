"""`corecast prices`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from corecast import api
from corecast.paths import slug


def prices(
    provider: Annotated[str, Option(metavar="aws|azure", show_default=False)],
    region: Annotated[str, Option(metavar="NAME", help="Such as eu-west-1 or westeurope.")],
    out: Annotated[
        Path | None, Option(help="The table; by default prices-PROVIDER-REGION.csv.")
    ] = None,
) -> None:
    """Fetch today's prices of instances in one region, as a table for --prices."""
    out = out or Path(f"{slug(f'prices-{provider}-{region}'.lower().replace(' ', '-'))}.csv")
    table = api.prices(provider, region, out=out)
    print(
        *table.attrs["remarks"],
        f"Wrote {out}. Give it to `rank` or `plan` with --prices.",
        sep="\n",
    )
