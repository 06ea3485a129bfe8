"""The sentence of each remark on the advice, and whether it belongs beside the verdict."""

from corecast.cpu.advice import answers as a
from corecast.errors import some_of
from corecast.readers.cloud.prices.table import FETCHED, OWN
from corecast.readers.measurements import failures
from corecast.report.move_remarks import on_moves
from corecast.report.numbers import counted, number

_SURE = 0.9
_FEW = 0.1
"""Of the runs or the candidates. Leaving out a smaller share is a footnote."""
_OBJECTIONS = {
    "noise": "they differ by no more than their noise",
    "random": "they follow these machines' known speeds little better than random numbers would",
    "missed": "a left-out machine is typically missed by more than a factor of two",
    "waits": "the program mostly waits, for a disk, the network, a timer or another process",
}
_LOST = {"threads": "too few threads", "sockets": "too few sockets", "unknown": "cores unknown"}
_BOUNDS = {
    "bandwidth": "is bound by memory bandwidth",
    "serial share": "has a serial share: on the largest machine that you measured, about {:.0%} of "
    "its time would not shrink with more cores",
    "contention": "keeps its CPUs busy but gains little from more of them, so it waits for the "
    "memory or spins on a lock",
    "cache": "gains from a large cache",
    "vector units": "gains from wide vector and matrix units",
    "cryptography": "gains from instructions for cryptography",
    "second threads": "gains more than most from a core's second thread",
}
_MOST_QUANTITIES = 4
_NOTABLE_GB = 0.05
_ALIKE = 0.05
"""Among hundreds of known workloads, a smaller chance of being the relative says nothing."""


def is_decisive(remark: a.Remark) -> bool:
    """Whether a reader who saw only the verdict would be misled without it."""
    match remark:
        case a.RowsLeftOut():
            return remark.rejection.reason == failures.REASON
        case a.WildRepeats():
            return remark.left_out >= _FEW * remark.count
        case a.Lacking():
            return remark.count >= remark.out_of / 2
        case a.Scaling():
            return remark.chance is None or 1 - _SURE < remark.chance < _SURE
    footnotes = (
        a.OfFile,
        a.LeftOutError,
        a.Platform,
        a.SpecialTypesLeftOut,
        a.MemoryFloor,
        a.Month,
    )
    of_prices = (a.PriceSources, a.OldPrices)
    return not isinstance(remark, (*footnotes, *of_prices, a.FiltersAim, a.PlanCost, a.NoneLeft))


def is_understanding(remark: a.Remark) -> bool:
    """Whether it says what the answer is of. These come first."""
    sizes = (a.CandidateSize, a.ComparedSize, a.PredictedSize)
    return isinstance(remark, (a.Understood, a.RelativeTo, a.JudgedBy, *sizes))


def sentence(remark: a.Remark) -> str:
    for worded in (
        _on_the_input,
        _on_the_question,
        _on_the_measurements,
        _on_the_candidates,
        on_moves,
        _on_the_prices,
    ):
        if text := worded(remark):
            return text
    raise NotImplementedError(remark)


def _on_the_input(remark: a.Remark) -> str | None:
    match remark:
        case a.Synthetic():
            return "Synthetic example data: none of these machines exists."
        case a.OldAdvisor(rebuild, None):
            return (
                "The advisor was built by an earlier corecast, and lacks data that this one reads. "
                f"For better answers, run `{rebuild}`."
            )
        case a.OldAdvisor(rebuild, change):
            return (
                f"The advisor is older than its data ({change}), so this answer is out of date. "
                f"Run `{rebuild}`."
            )
        case a.OfFile(file, text):
            return f"{file}: {text}"
        case a.RowsLeftOut(file, gone):
            place = f" ({'first on ' * int(gone.rows > 1)}{gone.place})" if gone.place else ""
            return f"{file}: Left out {gone.rows:,}{place}: {gone.reason}."
        case a.FailuresCounted(file, heading, place):
            return (
                f"{file}: {heading!r} is above 0, most of all on {place}. It is not in the "
                "ranking, although work that fails may look fast."
            )
        case a.ExitCodeByDesign(workload, code):
            of = f" of {workload!r}" if workload else ""
            return (
                f"Every run{of} ended with exit code {code:.0f}. They count, as some commands "
                "always end so. If yours failed, the answer is void."
            )
        case a.NamesCountAsOne(names):
            return (
                f"The files name their workloads differently ({some_of(names)}). They count as one."
            )
        case a.CountAsRepeats(names):
            return f"{some_of(names)} count as repeats of one workload on one machine."
        case a.WildRepeats(machine, [(here, low), (there, high)], left_out, count, others):
            fate = f"{left_out} of its {count} runs {'is' if left_out == 1 else 'are'} left out"
            if left_out == count:
                fate = "Nothing says which is right, so it is left out until you correct them"
            more = f" The same holds for {counted(others, 'other result')}." * bool(others)
            return (
                f"The repeats of {machine} are {number(high / low)} times apart: {low:g} ({here}) "
                f"and {high:g} ({there}). {fate}.{more}"
            )
        case a.TakenAs(name, machine, "file"):
            return f"The file named {name} ran on {machine}, and counts as that."
        case a.TakenAs(name, machine, why):
            return f"{name} is taken as {machine}." + " Give its cores if it has fewer." * (
                why == "variant"
            )
        case a.KnownByGeneration(name, generation):
            return (
                f"{name} is known only by its generation. It counts as a typical CPU of the design "
                f"{generation}, which widens the intervals."
            )
        case a.OtherLoad(machine, share):
            return (
                f"Other load took up to {share:.0%} of the CPUs in the runs on {machine}, so the "
                "program may be faster and scale better than it seems. Measure when all is quiet."
            )
        case a.TooManySockets(cpu, sockets):
            return f"Check `sockets`: {cpu} is not known to fit {sockets}."
    return None


def _on_the_question(remark: a.Remark) -> str | None:
    match remark:
        case a.Understood():
            return _understood(remark)
        case a.JudgedBy(likeness):
            text = f"Judged by {likeness.title}"
            several = likeness.chosen.sum() > 1
            text += ", and the intervals cover how much those differ." if several else "."
            if min(likeness.modes):
                text += " {} of them use many cores and {} do not.".format(*likeness.modes)
                kind = likeness.kind
                text += f" If you know which yours does, say {kind}-parallel or {kind}-serial."
            if likeness.variants:
                text += (
                    f" They are settings of one program, such as {some_of(likeness.variants)}. "
                    "Name the one that is nearest to yours."
                )
            return text
        case a.RelativeTo(machine):
            return f"Estimates are speeds relative to {machine}, so higher is better."
        case a.CandidateSize(instances, cpus, None):
            what = " and ".join(["CPUs"] * cpus + ["instances"] * instances)
            return f"Candidates are whole {what}, with all their threads."
        case a.CandidateSize(instances, cpus, int(threads), False):
            size, what = (
                counted(threads, "thread"),
                " or ".join(["CPU"] * cpus + ["instance"] * instances),
            )
            return (
                f"Every machine counts at {size}, so nothing is known of scaling, and candidates "
                f"are {size} of each {what}, at the price of all of it. To rank whole ones, "
                "measure one more size."
            )
        case a.CandidateSize(_, _, vcpus, True):
            return (
                f"All measurements have {vcpus} vCPUs, so nothing is known of scaling, and only "
                f"that size is ranked. To rank others, time several sizes with `corecast measure`."
            )
        case a.ComparedSize(whole, as_measured):
            size = "Each machine is whole, with all its threads" if whole else "Sizes are as named"
            if as_measured:
                size = "Sizes are those that you measured; `1x NAME` or `2x NAME` means whole CPUs"
            return f"A higher relative speed is better. {size}."
        case a.PredictedSize(sockets):
            return (
                "Lower is better for `seconds`, and higher for `score`. Each machine has "
                f"{counted(sockets, 'socket')}, with all its threads."
            )
    return None


def _understood(read: a.Understood) -> str:
    named = [_quantity(quantity) for quantity in read.quantities]
    sizes = ", ".join(map(str, read.threads[:-1])) + " and " * (len(read.threads) > 1)
    sizes = sizes + counted(read.threads[-1], "thread") if read.threads else "whole machines"
    if len(named) == 1:
        text = f"Your measurement is {named[0]}, on {sizes}."
    else:
        named = [f"{w:g} × " * (w != 1) + name for w, name in zip(read.weights, named, strict=True)]
        more = f"; and {len(named) - _MOST_QUANTITIES} more" * (len(named) > _MOST_QUANTITIES)
        mix = "the sum of their times, so lower is better"
        if not read.unit.lower_is_better:
            mix = f"the geometric mean of their speeds, so higher is better and {read.first} has 1"
        text = (
            f"Your measurement is a mix of {len(named)} workloads, on {sizes}: "
            f"{'; '.join(named[:_MOST_QUANTITIES])}{more}. It is {mix}. Choose or weigh them with "
            "--workload NAME[=WEIGHT]."
        )
    if assumed := [quantity.heading for quantity in read.quantities if quantity.is_assumed]:
        text += f" No unit is given for {some_of(assumed)}; if it is not seconds, write it there."
    return text + f" It leaves out {counted(read.unchosen, 'other workload')}." * bool(
        read.unchosen
    )


def _quantity(read: a.Quantity) -> str:
    name = " of ".join(map(repr, filter(None, (read.heading, read.workload))))
    is_plain = read.unit.label == "score" or read.unit.label.casefold() in read.heading.casefold()
    unit = "" if is_plain else f"in {read.unit.label}, "
    return f"{name} ({unit}{'lower' if read.unit.lower_is_better else 'higher'} is better)"


def _on_the_measurements(remark: a.Remark) -> str | None:
    match remark:
        case a.WithoutARun(machines):
            return f"Left out, with no run of the chosen workload: {some_of(machines)}."
        case a.Objection(reason):
            return (
                f"These measurements support no ranking: {_OBJECTIONS[reason]}. Do not buy on this "
                "order. Check them, or measure machines that differ more (`corecast plan "
                "--measured`)."
            )
        case a.FewMachines(3):
            return (
                "With three machines it cannot be checked that the workload follows CPU speed at "
                "all: random numbers often fit as well. Measure two more (`corecast plan`)."
            )
        case a.FewMachines(count, True):
            return f"With {count} measured, nothing checks that the workload is of that kind."
        case a.FewMachines(count):
            return (
                f"{'One machine' if count == 1 else 'Two machines'} cannot show what the program "
                "gains from another CPU's caches, memory or instructions, or how far it scales "
                "beyond the measured sizes. The intervals cover how other programs behave."
            )
        case a.Waits(share):
            return (
                f"The program waits for {share:.0%} of its fastest run. The estimates take that "
                "time to be the same on every machine."
            )
        case a.LeftOutError(count, model, mean, worst, worst_error):
            return (
                f"When each of your {count} results is estimated from the others, the error is "
                f"{model:.1%}. Taking the others' average would miss by {mean:.1%}. The worst "
                f"estimate is for {worst}, off by {worst_error:.1%}."
            )
        case a.OddMachine(machine, factor):
            times = (
                f"{factor:.1f} times as fast" if factor > 1 else f"{1 / factor:.1f} times as slow"
            )
            return (
                f"You measured {machine} {times} as your other machines suggest. It is taken as "
                "measured, and counts less for the others. Check that result."
            )
        case a.Scaling(chance, resembles):
            named = " and ".join(
                f"{name!r} ({share:.0%})" for name, share in resembles if share >= _ALIKE
            )
            return _scaling(chance) + f" It most resembles {named}." * bool(named)
        case a.Bound(traits, serial_share):
            named = " and that ".join(_BOUNDS[trait].format(serial_share) for trait in traits)
            return f"Your measurements point to a workload that {named}."
        case a.Slowdown(machine, threads, factor):
            return (
                f"More threads slow the program down: {machine} takes {factor:.2g} times as long "
                f"as with {counted(threads, 'thread')}. The estimates are for all of a machine's "
                "threads, so limit them, or choose a machine of that size."
            )
        case a.BeyondMeasured(machine, threads, fewest, most):
            sizes = f"{fewest} to {most}" if fewest < most else f"only {most}"
            return (
                f"{machine} has {counted(threads, 'thread')}, and you measured {sizes}, so its "
                "estimate is an extrapolation. Measure that size before you rely on it."
            )
        case a.LittleEvidence(machine):
            return f"{machine} has few results or none, so its estimate stays near its siblings'."
        case a.Burstable(instance):
            return f"{instance} is burstable or shares its cores, so its speed may not last."
    return None


def _scaling(chance: float | None) -> str:
    if chance is None:
        return "No benchmark in these results uses many cores, so scaling cannot be judged."
    if chance >= _SURE:
        return f"The workload scales with cores (probability {chance:.0%})."
    if chance <= 1 - _SURE:
        return f"The workload does not scale with cores (probability {1 - chance:.0%})."
    return (
        f"It is unclear whether the workload scales with cores (probability {chance:.0%}). "
        "Measure a machine with far more or fewer."
    )


def _on_the_candidates(remark: a.Remark) -> str | None:
    match remark:
        case a.Lacking(what, count, out_of, kinds, left_out):
            most = ", ".join(f"{count:,} {name}" for name, count in kinds.items())
            return (
                f"{'Left out' if left_out else 'Ranked last'} for want of a {what}: {count:,} of "
                f"{counted(out_of, 'candidate')} ({most})."
            ) + " Give some with --prices." * what.endswith("price")
        case a.Platform(_, {"": usd}):
            return f"Value counts ${usd:,.0f} for the rest of each machine."
        case a.Platform(by, each):
            form = "${:,.0f} {}" if by == "dollar" else "{:g} W {}"
            named = ", ".join(form.format(cost, name) for name, cost in each.items())
            more = "Set it with --platform-cost."
            if by == "watt":
                more = "load_w is the vendor's power under load, or else an estimate from the TDP."
            return f"Value counts the rest of the machine, by the CPU's socket: {named}. {more}"
        case a.LostFromShortlist(cpus):
            named = ", ".join(f"{cpu} ({_LOST[why]})" for cpu, why in cpus.items())
            return f"Left out of the shortlist: {named}."
        case a.SpecialTypesLeftOut(counts):
            named = ", ".join(counted(count, f"{name} type") for name, count in counts.items())
            return f"Left out {named}; --include brings them in."
        case a.MemoryUnknown():
            return (
                "Nothing says how much memory the workload needs. Set --min-memory, or let "
                "`corecast measure` find it."
            )
        case a.MemoryFloor(gb, "peak", growth):
            more = f", and {growth:.2g} GB for each further thread" * int(growth >= _NOTABLE_GB)
            return (
                f"Only instances with room for the program's peak of {gb:.3g} GB{more} are ranked; "
                "--min-memory changes that."
            )
        case a.MemoryFloor(gb, vcpus=vcpus, kind=kind) if kind:
            size = f"{gb:g} GB" + f" and {vcpus} vCPUs" * (vcpus > 1)
            return (
                f"Such {kind} programs are assumed to need {size}, so smaller instances are left "
                "out. --min-memory replaces that assumption."
            )
        case a.MemoryFloor(gb, source):
            why = "that you measured" if source == "instance" else "on which such a program has run"
            return (
                f"Instances with under {gb:g} GB, the least {why}, are left out; "
                "--min-memory changes that."
            )
        case a.TooLittleMemory(instances, gb):
            return f"The program, which took {gb:.3g} GB, may not fit on {some_of(instances)}."
        case a.HeldBack(machine):
            return (
                f"{machine} may be better still, but has few results or none and a wide "
                "interval, so it does not lead."
            )
        case a.UnseenGeneration(cpu):
            return f"{cpu}: no CPU of its generation was benchmarked, so intervals are wide."
        case a.FiltersAim():
            return "The filters say which CPUs to learn about. Any available one may teach."
        case a.PlanCost(0, _):
            return "What an hour of them costs is unknown, as they have no price."
        case a.PlanCost(usd, unpriced):
            return (
                f"An hour of these costs ${usd:,.2f}"
                + f", without the {unpriced} of unknown price" * int(unpriced > 0)
                + "."
            )
        case a.NoneLeft(instances):
            return f"No further {'instances' if instances else 'CPUs'} are left to measure."
    return None


def _on_the_prices(remark: a.Remark) -> str | None:
    match remark:
        case a.MixedPrices(kinds, share):
            each = [f"{n:,} {'of your own' if kind == OWN else kind}" for kind, n in kinds.items()]
            text = f"Prices of different kinds are compared: {', '.join(each)}."
            if share > 0:
                text += (
                    f" Yours are typically {share:.0%} of the list prices, and the other "
                    "candidates still have their list prices."
                )
            return text
        case a.MixedRegions(counts):
            each = [f"{count:,} in {region}" for region, count in counts.items()]
            return f"Prices of different regions are compared: {', '.join(each)}. --region chooses."
        case a.PriceSources(groups):
            return f"Prices: {'; '.join(map(_price_group, groups))}."
        case a.OldPrices(groups):
            commands = [
                f"`corecast prices --provider {group.provider} --region {region}`"
                for group in groups
                if group.kind in FETCHED.get(group.provider, ())
                for region in group.regions[:1]
            ]
            providers = ", ".join(dict.fromkeys(group.provider for group in groups))
            fetch = " and ".join(dict.fromkeys(commands)) or "`corecast prices`, for AWS and Azure,"
            return (
                f"The prices of {providers} are old, back to {min(g.dates[0] for g in groups)}. "
                f"Give newer ones with --prices: {fetch} will fetch today's."
            )
        case a.PricesUnused(file, kinds, regions):
            named = " or ".join(kind for kind in kinds if kind != OWN)
            terms = [named] * bool(named) + [f"for {some_of(regions)}"] * bool(regions)
            return (
                f"{file}: None of its prices is used. They are {', '.join(terms)}, so check "
                "--pricing and --region."
            )
        case a.OnlyProviders(regions):
            each = [f"{provider} in {' and '.join(own)}" for provider, own in regions.items()]
            return (
                f"Candidates are those of {', '.join(each)}. Repeat --region for other providers."
            )
        case a.Unlisted(instance, close):
            return (
                f"No catalog has {instance}, so only your measurement and price speak for it."
                + "".join(f" If you meant {name}, correct it." for name in close)
            )
    return None


def _price_group(group: a.PriceGroup) -> str:
    regions = f" in {' and '.join(group.regions)}" * bool(group.regions)
    dates = " to ".join(dict.fromkeys([*group.dates[:1], *group.dates[-1:]])) or "undated"
    rates = "".join(f", at ${rate:g} for 1 {currency}" for currency, rate in group.rates.items())
    return f"{group.provider} {group.kind}{regions} ({dates}{rates})"
