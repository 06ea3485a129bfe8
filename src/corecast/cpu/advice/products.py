"""What specifications say of the products: CPUs, and the hosts that clouds cut into instances."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.machines import machines_of
from corecast.cpu.advice.model.features import BANDWIDTH, COVARIATES, DROOP, FACTORS, SPEED
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.advice.model.start import robust_ridge
from corecast.cpu.data.microarchitectures import UNIDENTIFIED, known
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.cpu.models.gaussian.features import FeatureSpace, Points, distances, hashes
from corecast.cpu.models.gaussian.generations import as_predecessors
from corecast.facts import facts

_OWN_SD = {"known": [0.035, 0.06, 0.1], "vague": [0.12, 0.15, 0.3], "host": [0.15, 0.15, 0.2]}
"""How far a product's speed, droop and bandwidth lie from what its description suggests."""
_LAPTOP, _HOST_FACTORS = 1.6, 2.0
"""Times as far, since cooling decides a laptop's speed and the provider a host's."""
_HOST_DROOP, _HOST_GBS, _HOST_CORES = -0.1, 4.5, 48
"""A host of an unlisted CPU has this bandwidth for each core, and at least so many cores."""
_OF_ITS_CPU = ["launch_year", "base_ghz", "turbo_ghz", "tdp_w", "isa_level", "l3_mb"]
_OF_ITS_CPU += ["memory_bandwidth_gbs", "memory_channels"]
_MOST_SOCKETS = 8
_SMALL_CORE = 0.5
"""The throughput of a hybrid CPU's small core, in large cores."""
_VECTOR_BITS = {1: 128, 2: 128, 3: 256, 4: 512, 5: 1024}
"""By `isa_level`, for designs that core_units.csv lacks: what a core multiplies in a cycle."""
_ONE_FMA = r"Xeon (?:Bronze|Silver|Gold 5(?![12]22)|D-)"
"""Before Ice Lake, these multiply in one of their two AVX-512 units only."""
_LEAST_BASE = 0.6
"""Of the turbo clock. A lower base clock is only a power rating, and says nothing of one core."""
_TWIN_DISTANCE = 1.0
"""The length scale, in standardized specifications, over which relatives share a residual."""
_FEWEST_RELATIVES = 3
_BEST_SAMPLES = 20
"""The best known CPU counts as so many samples, and the others by their precision."""
_UNTESTED_SPREAD = 1.3
"""How far an untested CPU lies from the regression, in scales of its residuals."""
_GENERATION_STEP = 0.12
"""The log speed that a new microarchitecture may gain or lose beyond the trend."""


def product_numbers(offers: pd.DataFrame) -> np.ndarray:
    """A CPU is a product. Instances that a provider cuts alike from one CPU have one host."""
    cpu = offers["cpu"].fillna(offers["family"]).fillna(offers["instance"])
    keys = offers[["provider", "burstable"]].assign(
        cpu=cpu, second=offers["threads"] > offers["cores"]
    )
    # An instance of one vCPU cannot show whether its siblings have second threads.
    families = keys["second"].groupby([offers["provider"], offers["family"], cpu]).transform("max")
    keys["second"] = keys["second"].mask(offers["vcpus"] == 1, families.fillna(False))
    return keys.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()


@dataclass(frozen=True)
class Space:
    """All products as points, scaled on the CPUs that have results."""

    table: pd.DataFrame
    """Their SPECIFICATIONS. A host has those of its CPU, and the `size` of one of its sockets."""
    features: FeatureSpace
    points: Points
    tested: np.ndarray

    @classmethod
    def of(cls, offers: pd.DataFrame, tested_offers: np.ndarray) -> Self:
        largest = offers.sort_values("threads", kind="stable").drop_duplicates(
            "product", keep="last"
        )
        table = largest.set_index("product").sort_index()
        hosts = table[table["instance"].notna()]
        cpus = table[table["instance"].isna()].set_index("cpu", drop=False)[list(SPECIFICATIONS)]
        listed = cpus.reindex(hosts["cpu"]).set_axis(hosts.index)
        sockets = hosts["visible_sockets"].fillna(np.ceil(hosts["cores"] / listed["cores"]))
        sockets = sockets.reindex(table.index).fillna(1).clip(1, _MOST_SOCKETS)
        table = table.assign(size=table["cores"] / sockets, size_threads=table["threads"] / sockets)
        # A provider may rent out only a part of its hosts.
        whole = (listed["cores"] / table["size"]).reindex(table.index).fillna(1).clip(lower=1)
        table[["size", "size_threads"]] = table[["size", "size_threads"]].mul(whole, axis="index")
        for name in _OF_ITS_CPU:
            table.loc[hosts.index, name] = listed[name]
        for name in ("cores", "threads"):
            table.loc[hosts.index, name] = listed[name].fillna(hosts[name].clip(_HOST_CORES, 96))
        cache = hosts["visible_l3_mb"] / hosts["cores"].clip(lower=8) * table["cores"][hosts.index]
        designs = table["microarchitecture"].fillna(UNIDENTIFIED)
        table = table.assign(
            cpu=table["cpu"].fillna(table["instance"]),
            l3_mb=table["l3_mb"].fillna(cache),
            segment=table["segment"].mask(table["instance"].notna(), "server"),
            launch_year=table["launch_year"].fillna(designs.map(known("launch_year"))),
            # CPUs of unidentified designs have at least their vendor in common.
            microarchitecture=designs.mask(
                designs == UNIDENTIFIED, table["vendor"].fillna("") + "?"
            ),
        )
        tested = np.unique(offers["product"].to_numpy()[tested_offers])
        machines = machines_of(table).assign(memory_gb=np.nan)  # an instance's is not its host's
        features = FeatureSpace.fit(machines.iloc[tested])
        points = features.points(machines)
        # A filled gap stays within what the siblings have, however odd the rest of the CPU is.
        given = pd.DataFrame(np.where(points.missing, np.nan, points.position))
        siblings = given.groupby([points.family, table["segment"].fillna("").to_numpy()])
        least, most = (siblings.transform(end).to_numpy() for end in ("min", "max"))
        points = replace(points, position=np.fmax(np.fmin(points.position, most), least))
        return cls(table, features, points, tested)

    def prior(self) -> Products:
        """Speed is left at 0, for the results to set."""
        table, value, is_host = self.table, self._filled, self._is_host
        cores = (
            table["size"].fillna(pd.Series(np.exp(value("cores")).round())).to_numpy().clip(min=1)
        )
        threads = table["size_threads"].fillna(
            pd.Series(cores * np.exp(value("threads_a_core")).round())
        )
        small = (table["efficient_cores"] / cores).where(lambda share: share < 1).fillna(0)
        droop = (
            np.log(1 - small * (1 - _SMALL_CORE)) + (value("base") - value("turbo")).clip(-1, 0) / 2
        )
        traits = np.zeros((len(table), 3 + FACTORS))
        traits[:, DROOP] = np.where(is_host, _HOST_DROOP, droop)
        usual = np.log(_HOST_GBS * cores.clip(min=_HOST_CORES))
        is_unlisted = is_host & table["memory_bandwidth_gbs"].isna().to_numpy()
        traits[:, BANDWIDTH] = np.where(is_unlisted, usual, value("bandwidth", usual))
        vague = table["microarchitecture"].str.endswith("?") | table["base_ghz"].isna()
        sd = np.select(
            [is_host[:, None], vague.to_numpy()[:, None]],
            [_OWN_SD["host"], _OWN_SD["vague"]],
            _OWN_SD["known"],
        )
        sd[:, BANDWIDTH] = sd[:, BANDWIDTH].clip(
            min=_OWN_SD["vague"][-1] * table["memory_bandwidth_gbs"].isna().to_numpy()
        )
        sd[:, :BANDWIDTH] *= np.where(table["segment"] == "mobile", _LAPTOP, 1)[:, None]
        factors = np.tile(np.where(is_host, _HOST_FACTORS, 1)[:, None], FACTORS)
        kinds = np.where(is_host, 2, table["segment"] == "server")
        line = self.points.family // 4 * 4 + kinds
        quirk = pd.factorize(np.where(is_host, np.arange(len(table)) * 4 + 3, line))[0] + 1
        groups = hashes(table["vendor"].fillna("")), self.points.family, line, quirk, is_host
        sizes = cores, np.maximum(threads.to_numpy(), cores)
        variance = np.hstack([sd**2, factors])
        return Products(
            traits,
            variance,
            np.ones(len(table)),
            self._covariates(traits[:, BANDWIDTH]),
            *sizes,
            *groups,
        )

    def basis(self, points: Points | None = None) -> np.ndarray:
        """A constant, the specifications, power shared among cores, and the microarchitecture."""
        is_host, points = (self._is_host, self.points) if points is None else (False, points)
        cores, power = (self._column(points, name) for name in ("cores", "power"))
        families = points.family[:, None] == np.unique(self.points.family[self.tested])
        curves = np.column_stack([cores**2, power**2, cores * power, 4 * is_host + 0 * cores]) / 4
        position, space = points.position.copy(), self.features
        if {"base", "turbo"} <= set(space.names):
            at = [space.names.index(name) for name in ("base", "turbo")]
            base, turbo = (position[:, at] * space.scale[at] + space.centre[at]).T
            position[:, at[0]] += (turbo + np.log(_LEAST_BASE) - base).clip(0) / space.scale[at[0]]
        return np.column_stack([np.ones(len(points)), position, curves, families])

    def extrapolated(self, products: Products, rows: np.ndarray) -> Products:
        """With traits for these untested CPUs: a regression on the tested, plus what the nearest of
        them has beyond it. An unseen generation takes its predecessor's, and gains by the trend."""
        if not len(rows):
            return products
        tested, prior = self.tested[~self._is_host[self.tested]], self.prior()
        # A design that only clouds have run is as new to the CPUs as any other.
        points, gain = as_predecessors(
            self.points[rows],
            others := self.points[tested],
            self.features,
            self._established(others),
        )
        samples = products.variance[tested, SPEED].min() / products.variance[tested, SPEED]
        basis, apart = self.basis(others), (products.traits - prior.traits)[tested]
        fits = [robust_ridge(basis, trait, _BEST_SAMPLES * samples) for trait in apart.T]
        coefficients, residuals, scale = (np.array(part).T for part in zip(*fits, strict=True))

        far = distances(points.position, others.position)
        far += 1e3 * (points.family[:, None] != others.family)
        twin = far.argmin(axis=1)
        likeness = np.exp(-((far.min(axis=1) / _TWIN_DISTANCE) ** 2) / 2)[:, None]
        new = replace(products, **{name: value.copy() for name, value in vars(products).items()})
        new.traits[rows] = prior.traits[rows] + self.basis(points) @ coefficients
        new.traits[rows] += likeness * residuals[twin]
        new.traits[rows, SPEED] += gain
        new.traits[rows, DROOP] = new.traits[rows, DROOP].clip(max=0)
        slopes = coefficients[1 : 1 + points.position.shape[1]]
        new.variance[rows] = np.median(products.variance[tested], axis=0)
        new.variance[rows] += (_UNTESTED_SPREAD * scale) ** 2
        new.variance[rows] += self.features.variance_from_gaps(points, slopes)
        unseen = rows[points.family != self.points.family[rows]]
        new.variance[unseen, SPEED] += _GENERATION_STEP**2
        new.design[rows], new.quirk[rows] = points.family, products.quirk[tested[twin]]
        # Of a new design, the units are not known either.
        units = [list(COVARIATES).index(name) for name in ("matrix", "aes", "sha")]
        lacks = ~self.table["microarchitecture"].iloc[rows].isin(_units().index).to_numpy()
        new.covariates[np.ix_(rows[lacks], units)] = products.covariates[tested[twin[lacks]]][
            :, units
        ]
        return new

    @property
    def _is_host(self) -> np.ndarray:
        return self.table["instance"].notna().to_numpy()

    def _covariates(self, bandwidth: np.ndarray) -> np.ndarray:
        """On fixed scales, so that a coefficient means the same whatever the data."""
        table, is_host = self.table, self._is_host
        units = _units().reindex(table["microarchitecture"]).set_axis(table.index)
        extensions = " " + table["extensions"].fillna(units["extensions"]).fillna("") + " "
        level = table["isa_level"].fillna(table["microarchitecture"].map(known("isa_level")))

        def has(*names: str) -> pd.Series:
            return extensions.str.contains(f" (?:{'|'.join(names)}) ").astype(float)

        avx512 = has("avx512").where(table["extensions"].notna(), level == 5).astype(float)
        bits = units["vector_bits"].astype(float).fillna(level.map(_VECTOR_BITS)).fillna(256)
        is_intel, is_server = table["vendor"] == "Intel", table["segment"] == "server"
        is_early = table["microarchitecture"].isin(["Skylake", "Cascade Lake"])
        bits = bits.mask(is_intel & is_server & (avx512 > 0), 1024).mask(level < 3, 128)
        bits = bits.mask(table["cpu"].str.contains(_ONE_FMA) & is_early, 512)
        is_arm = ~table["vendor"].isin(["Intel", "AMD"]) & units["vector_bits"].notna()
        is_arm |= table["architecture"] == "arm64"
        columns = {
            "cache": (self._filled("cache_a_core", np.log(2)) - np.log(2)).clip(-1.5, 1.5),
            "whole_cache": self._filled("cache", np.log(32)) - np.log(32),
            "memory": bandwidth - np.log(80),
            "vector": np.log(bits / 512),
            "avx2": (level >= 4) | (has("avx2") > 0),
            "avx512": avx512,
            "matrix": (has("dot") + has("amx", "i8mm")) / 2,
            "aes": (has("aes") + has("vaes")) / 2,
            "sha": has("sha"),
            "clock": 3 * (self._filled("turbo", np.log(4)) - np.log(4)).clip(-0.7, 0.4),
            "amd": table["vendor"] == "AMD",
            "arm": is_arm,
            "server": is_server,
            "mobile": table["segment"] == "mobile",
            "cloud": is_host,
            "arm_cloud": is_arm & is_host,
        }
        return np.column_stack([columns[name] for name in COVARIATES]).astype(float)

    def _filled(self, name: str, otherwise: float | np.ndarray = 0.0) -> np.ndarray:
        """The log of a specification, with its gaps imputed."""
        if name not in self.features.names:
            return otherwise + np.zeros(len(self.points))
        at = self.features.names.index(name)
        return self.points.position[:, at] * self.features.scale[at] + self.features.centre[at]

    def _established(self, known: Points) -> np.ndarray:
        """To be a predecessor, a CPU needs relatives and most of its specifications."""
        _, family, members = np.unique(known.family, return_inverse=True, return_counts=True)
        gaps = known.missing.sum(axis=1)
        sound = (members[family] >= _FEWEST_RELATIVES) & (gaps <= np.median(gaps) + 1)
        return sound if sound.any() else ~sound

    def _column(self, points: Points, name: str) -> np.ndarray:
        names = self.features.names
        return points.position[:, names.index(name)] if name in names else np.zeros(len(points))


def _units() -> pd.DataFrame:
    return pd.DataFrame(facts("core_units.csv")).set_index("microarchitecture")
