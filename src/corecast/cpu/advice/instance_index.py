"""Finding an instance type by its name, or by that of its CPU."""

import pandas as pd

from corecast.cpu.data.instance_types import plain_name
from corecast.errors import InputError

SPECIAL = {"burstable": "burstable", "gpu": "GPU", "bare_metal": "bare metal"}
"""Types whose price buys something other than steady CPU time."""
NO_INSTANCES = (
    "This advisor knows no cloud instances. Build the public one with "
    "`corecast run --preset public advisor`, or add `cpu.cloud` to your config."
)


class InstanceIndex:
    """Finds an instance type by its name, in any letter case and without Azure's `Standard_`."""

    def __init__(self, instances: pd.DataFrame) -> None:
        self._instances = instances
        self._cpus = {plain_name(cpu): cpu for cpu in instances["cpu"].dropna().unique()}
        self._names = {plain_name(name): name for name in instances["instance"].tolist()}

    def matches(self, text: str) -> list[str]:
        return [self._names[plain_name(text)]] if plain_name(text) in self._names else []

    def usual_on(self, cpu: str, vcpus: float, cores: float = 0) -> str | None:
        """Of the smallest plain types with this CPU and size, the cheapest with 4 GB to a vCPU."""
        if not (cpus := self.run_on(cpu)):
            return None
        types = self._instances[self._instances["cpu"].isin(cpus)]
        is_plain = ~types[list(SPECIAL)].eq(True).any(axis="columns")
        types = types[(types["vcpus"] >= vcpus) & (types["cores"] >= cores) & is_plain]
        types = types.assign(apart=(types["memory_gb"] / types["vcpus"] - 4).abs())
        order = ["vcpus", "apart", "price_usd_per_hour"]
        return next(iter(types.sort_values(order)["instance"]), None)

    def run_on(self, cpu: str) -> list[str]:
        """The instances' CPUs that this name may mean."""
        wanted = plain_name(cpu).removeprefix("aws")
        return [
            name for key, name in self._cpus.items() if len(wanted) > 3 and key.endswith(wanted)
        ]

    def find(self, text: str) -> str:
        if found := self.matches(text):
            return found[0]
        if not self._names:
            raise InputError(NO_INSTANCES)
        if len(on_it := self._instances[self._instances["cpu"].isin(self.run_on(text))]):
            examples = ", ".join(on_it.sort_values("vcpus")["instance"][:3])
            raise InputError(f"{text!r} is a CPU. Name the instance type, such as {examples}.")
        if shared := self._shared(text):
            raise InputError(
                f"{text!r} is a type of several providers. Write {' or '.join(shared)}."
            )
        close = " or ".join(self.close_to(text))
        hint = f"Did you mean {close}?" if close else "Check its spelling."
        raise InputError(
            f"{text!r} is not a known instance type. {hint} `rank` takes any other that has a "
            "measurement and a `price`."
        )

    def knows(self, text: str) -> bool:
        """As a type of one provider or several, or as the CPU of some."""
        return bool(self.matches(text) or self._shared(text) or self.run_on(text))

    def close_to(self, text: str) -> list[str]:
        from rapidfuzz import process

        close = process.extract(plain_name(text), list(self._names), limit=3, score_cutoff=70)
        return [self._names[name] for name, *_ in close]

    def _shared(self, text: str) -> list[str]:
        end = f":{plain_name(text)}"
        return [name for key, name in self._names.items() if key.endswith(end)]
