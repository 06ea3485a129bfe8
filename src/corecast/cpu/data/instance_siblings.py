"""Types that a price list has but no benchmark, described by the nearest size of their family."""

import numpy as np
import pandas as pd

_FAMILY = ["provider", "family"]
_OF_CPU = ["cpu", "vendor", "microarchitecture", "architecture", "extensions"]
_OF_SIZE = ["visible_sockets", "visible_l3_mb"]


def placed_by_family(listed: pd.DataFrame, benchmarked: pd.DataFrame) -> pd.DataFrame:
    """Those of `listed` that have a sibling. A family's largest sizes may have another CPU."""
    siblings = benchmarked[benchmarked.cpu.notna()]
    own = listed[[*_FAMILY, "vcpus"]].rename(columns={"vcpus": "wanted"}).reset_index(names="key")
    pairs = own.merge(siblings, on=_FAMILY)
    # One vCPU does not show how many of them make a core.
    pairs = pairs.assign(alone=pairs.vcpus == 1, apart=np.abs(np.log(pairs.vcpus / pairs.wanted)))
    nearest = pairs.sort_values(["alone", "apart", "instance"]).drop_duplicates("key")
    nearest = nearest.set_index("key")
    return listed.loc[nearest.index].assign(
        **{name: nearest[name] for name in _OF_CPU},
        **{name: nearest[name].where(nearest.apart == 0) for name in _OF_SIZE},
        cores=np.ceil(nearest.wanted * nearest.cores / nearest.vcpus),
        sibling=nearest.instance,
    )
