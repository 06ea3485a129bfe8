"""The sentences of the remarks on months and moves."""

from corecast.cpu.advice import answers as a
from corecast.cpu.advice.costs import USD_PER_GB
from corecast.errors import some_of
from corecast.report.numbers import counted, dollars


def on_moves(remark: a.Remark) -> str | None:
    match remark:
        case a.Month(ownership, has_cpus, has_counts):
            text = "A month has 730 hours at full load"
            text += (
                ", and a machine runs one job at a time, as you timed it." if has_counts else "."
            )
            if has_cpus:
                text += (
                    f" A bought machine is written off over {ownership.years:g} years (--years), "
                    f"and its electricity costs ${ownership.kwh_price:g} a kWh (--kwh-price). "
                    "Space, cooling and staff are not counted."
                )
            if usd := ownership.licence_per_core:
                text += f" Every core, bought or rented, has a licence of {dollars(usd)} a year."
            return text
        case a.MovesKeep(provider, size, has_cpus):
            kept = ["its provider (--provider)"] * provider + ["its size (--vcpus)"] * size
            memory = f" A bought machine's further memory costs ${USD_PER_GB} a GB." * int(has_cpus)
            return (
                f"A move keeps {', '.join([*kept, 'a local disk'])} and at least the memory of "
                f"each machine, where that is known.{memory} Fewer machines have less memory, "
                "disk and network in all, so the saving holds only for work that the CPUs limit."
            )
        case a.ArchitectureChange(rows, to):
            what = (
                f"The move is to {to}" if to else f"{counted(rows, 'move')} to another architecture"
            )
            what += "" if to else f" {'is' if rows == 1 else 'are'} proposed"
            return (
                f"{what}, for which the program must be built anew. --architecture rules that out."
            )
        case a.AlreadyBought(machine, month, running):
            return (
                f"{machine} counts as if bought again, at {dollars(month)} a month. If it is paid "
                f"for, keeping it costs only {dollars(running)}."
            )
        case a.NotCompared(machines, False):
            return f"The totals leave out {some_of(machines)}, for want of a price. Add a `price`."
        case a.NotCompared(machines):
            return f"No move was sought for {some_of(machines)}: no other type has a price there."
        case a.NoPricesThere(problem):
            return problem
        case a.MissDeadline(machines):
            return (
                f"No machine meets the deadline in place of {some_of(machines)}, nor does today's."
            )
        case a.OwnAgainstListed():
            return "Your own prices meet list prices. A discount may hold for the new types too."
    return None
