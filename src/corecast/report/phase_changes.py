"""What changed between two sides, in words."""

import pandas as pd

from corecast.phases.code.lead import Lead
from corecast.phases.explain import noise
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.compare import FACTORS, Comparison
from corecast.phases.explain.ledger import WAITING
from corecast.report.numbers import counted, number
from corecast.report.phase_functions import lead_sentence
from corecast.report.phase_sections import Section, called, cells
from corecast.report.phase_verdict import when

_UNITS = {"time_s": (1, "s"), "cycles": (1e9, "billion cycles"), "samples": (1, "intervals")}
_FACTORS = dict(
    zip(
        FACTORS,
        ("waiting", "instructions", "CPI", "clock", "parallelism", "CPU time", "not split"),
        strict=True,
    )
)
_NAMED_EVENTS, _MINOR, _NEARLY_ALL = 3, 0.15, 0.95


class Wording:
    def __init__(self, found: Comparison, before: Analysis, after: Analysis) -> None:
        self._found, self._sides = found, (before, after)
        self._scale, self._unit = _UNITS[found.unit]

    def finding(self, lead: Lead | None, events: pd.DataFrame, fail_above: float | None) -> Section:
        function = lead_sentence(lead, self._sides[1].usage)
        total, sure = self._found.total, self._found.phases.query("significant")
        is_swapped = sure["phase"].isin(self._found.swapped)
        subject = "The wall time" if self._found.unit == "time_s" else "Without times, the run"
        opening = (
            f"{subject} went from {number(total['before'] / self._scale)} to "
            f"{self._amount(total['after'])} ({total['change'] / total['before']:+.1%})"
        )
        if self._found.has_changed or (lead and lead.sure):
            noisy = ", which alone is within the noise" * (not total["significant"])
            lines = [f"{opening}{noisy}.", function, self._split()]
            if not (len(sure) and is_swapped.all()):
                lines += self._lead(sure[~is_swapped], events)
            lines.append(_swap(sure[is_swapped]))
        else:
            lines = [
                f"{opening}: no change beyond the noise.",
                "No phase changed beyond it either.",
                function,
            ]
        lines.append(self._noise())
        if fail_above is not None:
            lines.append(self._gate(fail_above))
        return Section("Finding", list(filter(None, lines)), pd.DataFrame(), [])

    def tables(self) -> list[Section]:
        phases, factors, unit = self._found.phases, self._found.factors, self._found.unit
        heading, is_phase = self._unit, phases["phase"] > WAITING
        by_factor = cells(
            {"Factor": (factors["factor"].map(_FACTORS), "{}"), **self._judged(factors)}
        )
        work = phases["instructions_after"] / phases["instructions_before"].where(lambda n: n > 0)
        by_phase = cells(
            {
                "Phase": (phases["phase"].astype(str).where(is_phase, phases["name"]), "{}"),
                "Name": (phases["name"].where(is_phase), "{}"),
                f"Before ({heading})": (phases[f"{unit}_before"] / self._scale, self._form()),
                "After": (phases[f"{unit}_after"] / self._scale, self._form()),
                **self._judged(phases),
                "Instructions": (work - 1, "{:+.1%}"),
                "CPI": (_arrows(phases, "cpi", "{:.2f}"), "{}"),
                "Busy CPUs": (_arrows(phases, "busy_cpus", "{:.2f}"), "{}"),
                "GHz": (_arrows(phases, "ghz", "{:.2f}"), "{}"),
            }
        )
        other = "What is not split needs task-clock among the events, or intervals with counts."
        return [
            Section(
                "What changed, by factor",
                [],
                by_factor,
                [other] * ("other" in set(factors["factor"])),
            ),
            Section("What changed, by phase", [], by_phase, []),
        ]

    def _form(self, sign: str = "") -> str:
        digits = len(number(self._found.total["before"] / self._scale).partition(".")[2])
        return f"{{:{sign}z,.{digits + (self._found.unit != 'samples')}f}}"

    def _judged(self, table: pd.DataFrame) -> dict[str, tuple[pd.Series, str]]:
        signed, verdicts = self._form("+"), {True: "changed", False: "within the noise"}
        return {
            f"Change ({self._unit})": (table["change"] / self._scale, signed),
            "Low": (table["low"] / self._scale, signed),
            "High": (table["high"] / self._scale, signed),
            "Verdict": (table["significant"].map(verdicts), "{}"),
        }

    def _amount(self, value: float) -> str:
        return f"{number(value / self._scale)} {self._unit}"

    def _signed(self, value: float) -> str:
        return f"{'+' * int(value > 0)}{self._amount(value)}"

    def _split(self) -> str:
        factors, whole = self._found.factors.set_index("factor"), self._found.total["change"]
        sure = factors["change"][factors["significant"]].drop("other", errors="ignore")
        if len(sure) == 1 and whole and abs(sure.iloc[0] / whole - 1) < 1 - _NEARLY_ALL:
            nearly = "Nearly all" if abs(sure.iloc[0] / whole - 1) > 0.005 else "All"
            return f"{nearly} of the change comes from {_FACTORS[sure.index[0]]}."
        parts = [
            f"{self._signed(sure[f])} from {_FACTORS[f]}" for f in sure.abs().sort_values().index
        ]
        return (
            f"What stands out from the noise is {' and '.join(reversed(parts))}." if parts else ""
        )

    def _lead(self, sure: pd.DataFrame, events: pd.DataFrame) -> list[str]:
        if sure.empty:
            return ["No single phase changed beyond the noise."]
        lead = sure.iloc[0]
        is_gone = not lead[f"{self._found.unit}_after"]
        place = when(self._sides[not is_gone], lead["phase"])
        change, low, high = (self._signed(lead[name]) for name in ("change", "low", "high"))
        lines = [
            f"Look at {called(lead['phase'], lead['name'])} first: it changed by {change} "
            f"({low} to {high}){self._cause(lead)}.",
            f"{'Before' if is_gone else 'After'} the change, it occurs {place}.",
        ]
        if len(events):
            told = [_event(row) for _, row in events.head(_NAMED_EVENTS).iterrows()]
            lines.append(f"In this phase, {'; '.join(told)}.")
        elif abs(lead["from_cpi"]) > abs(lead["change"]) / 2:
            lines.append("No counted event changed with its CPI.")
        if len(sure) > 1:
            lines.append(f"The time also changed in {_listed(sure.iloc[1:])}.")
        return lines

    def _cause(self, lead: pd.Series) -> str:
        old, new = (lead[f"{self._found.unit}_{side}"] for side in ("before", "after"))
        if lead["phase"] <= WAITING:
            return ""
        if not (old and new):
            return f", as it occurs only {'before' if old else 'after'}"

        def went(column: str, form: str) -> str:
            values = (form.format(lead[f"{column}_{side}"]) for side in ("before", "after"))
            return "went from {} to {}".format(*values)

        work = lead["instructions_after"] / (lead["instructions_before"] or float("nan")) - 1
        cpu_time = new * lead["busy_cpus_after"] / (old * lead["busy_cpus_before"]) - 1
        clock = lead["ghz_after"] / lead["ghz_before"] - 1
        clauses = {
            "instructions": f"its instructions changed by {work:+.0%}",
            "cpi": f"its CPI {went('cpi', '{:.2f}')}",
            "clock": f"its clock {went('ghz', '{:.2f}')} GHz ({clock:+.0%})",
            "parallelism": f"its busy CPUs {went('busy_cpus', '{:.3g}')}",
            "cpu_time": f"its CPU time changed by {cpu_time:+.0%}",
        }
        if pd.notna(lead["cpi_before"]):
            clauses["other"] = "its clock or its busy CPUs changed"
        sizes = pd.Series({factor: abs(lead[f"from_{factor}"]) for factor in clauses})
        named = sizes[sizes >= _MINOR * abs(lead["change"])].sort_values(ascending=False).index
        text = f", as {' and '.join(clauses[factor] for factor in named)}" * bool(len(named))
        doubt = self._sides[1].selection.clock_doubt if "clock" in named else ""
        if list(named) == ["parallelism"] and lead["busy_cpus_before"] < 1.1:
            doubt = "Short waits look like this, and so do other programs that take the CPU."
        return f"{text}. {doubt}".removesuffix(". ").removesuffix(".")

    def _noise(self) -> str:
        total, (old, new) = self._found.total, (side.repeats for side in self._sides)
        span = f"{self._signed(total['low'])} to {self._signed(total['high'])}"
        if self._found.is_measured:
            return (
                f"From {old} runs before and {new} after, the whole change lies within {span}, "
                f"with {noise.CONFIDENCE:.0%} confidence."
            )
        runs = "A single pair" if old == new else f"{counted(old, 'run')} against {new}"
        return (
            f"{runs} cannot show how much runs vary, so the noise is assumed, and a change of less "
            f"than {(total['high'] - total['change']) / total['before']:.0%} of the run may go "
            "unseen. To measure it, give each side as a folder of five runs."
        )

    def _gate(self, fail_above: float) -> str:
        found, total, limit = self._found, self._found.total, f"{100 * fail_above:g}%"
        slower = found.phases.query("significant and change > 0")
        names = _listed(slower)
        if found.slowdown > fail_above:
            source = (
                f" That is the part of the change in {names} that stands out from the noise and "
                "that other phases do not make up for, as a share of the earlier run."
            ) * (not total["significant"])
            return f"The gate fails: a slowdown of {found.slowdown:.1%} is above {limit}.{source}"
        text = f"The gate passes: any slowdown is below {limit}."
        if (most := total["high"] / total["before"]) > fail_above:
            text = (
                f"The gate passes: no slowdown above {limit} stands out from the noise, though one "
                f"of up to {most:.1%} could hide in it."
            )
        if (lost := slower["change"].sum()) > max(fail_above * total["before"], total["change"]):
            text += (
                f" The run took {self._amount(lost)} longer in {names}, but the rest of it took "
                f"{self._amount(lost - total['change'])} less."
            )
        return text


def _listed(phases: pd.DataFrame) -> str:
    return " and ".join(called(row.phase, row.name) for row in phases.itertuples(index=False))


def _swap(phases: pd.DataFrame) -> str:
    if phases.empty:
        return ""
    come, gone = (_listed(phases[phases["change"] * sign > 0]) for sign in (1, -1))
    return (
        f"The time of {gone} has moved to {come}. A renamed or inlined function looks like this, "
        "and so does a change in how perf found the callers."
    )


def _arrows(phases: pd.DataFrame, column: str, form: str) -> pd.Series:
    pairs = zip(phases[f"{column}_before"], phases[f"{column}_after"], strict=True)
    texts = [" to ".join("-" if pd.isna(v) else form.format(v) for v in pair) for pair in pairs]
    return pd.Series([text.replace("- to -", "") for text in texts], phases.index)


def _event(row: pd.Series) -> str:
    way = "rose" if row["after"] > row["before"] else "fell"
    is_share = row["unit"] == "of slots"
    old, new = (f"{row[s]:.0%}" if is_share else number(row[s]) for s in ("before", "after"))
    name = row["event"].replace("_", " ") if is_share else row["event"]
    return f"{name} {way} from {old} to {new} {row['unit']}"
