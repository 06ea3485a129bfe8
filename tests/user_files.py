"""A user's measurements as the advice has them, before they are placed on machines."""

import pandas as pd

from corecast.api.inputs import read_runs
from corecast.cpu.advice.direction import directed
from corecast.cpu.advice.merging import merged
from corecast.readers.measurements.source import in_one_unit
from corecast.report.advice_remarks import sentence


def runs_of(given: pd.DataFrame | list | str, better=None):
    """The columns of RUNS, and `seconds` for what is better when lower."""
    remarks = []
    runs = in_one_unit(directed(merged(read_runs(given), remarks), better)).reset_index(drop=True)
    runs["seconds"] = (runs.value * runs["size"]).where(runs.better < 0)
    runs.attrs["remarks"] = list(map(sentence, remarks))
    return runs
