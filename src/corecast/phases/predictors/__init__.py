"""Phase predictors by name. `base` has their contracts."""

from corecast.registry import module_of

_PACKAGE = "corecast.phases.predictors"

WINDOW = {
    "constant": f"{_PACKAGE}.baselines:Constant",
    "last_value": f"{_PACKAGE}.baselines:LastValue",
    "dt": f"{_PACKAGE}.tree:Tree",
    "svm": f"{_PACKAGE}.linear_svm:LinearSvms",
    "lstm": f"{_PACKAGE}.lstm:WindowLstm",
    "rhythm": f"{_PACKAGE}.rhythm:Rhythm",
}
NEXT_PHASE = {
    "ght": f"{_PACKAGE}.next_phase:HistoryTable",
    "svm": f"{_PACKAGE}.next_phase:PolynomialSvm",
    "lstm": f"{_PACKAGE}.lstm:NextPhaseLstm",
}
DURATION = {
    "lv": f"{_PACKAGE}.duration:LastDuration",
    "lr": f"{_PACKAGE}.duration:LinearDuration",
    "svm": f"{_PACKAGE}.duration:SvmDuration",
    "mlp": f"{_PACKAGE}.duration:MlpDuration",
}
NO_CHANGE = "no_change"
"""The baseline of change predictors: the phase goes on until another is seen."""

BASELINES = ("constant", "last_value", NO_CHANGE)
PAPER_WINDOW = ("dt", "svm", "lstm")
CPI_PREDICTOR, NO_CLASSIFIER = "blend", "none"
"""The forecast of CPI itself. It needs no phases, so its rows name no classifier."""
PREDICTORS = (
    *(name for name in WINDOW if name not in BASELINES),
    *(f"{phase}+{duration}" for phase in NEXT_PHASE for duration in DURATION),
)


def modules_of(predictor: str) -> list[str]:
    """The modules that a predictor is loaded from."""
    if predictor == NO_CHANGE:
        return []
    phase, _, duration = predictor.partition("+")
    targets = [NEXT_PHASE[phase], DURATION[duration]] if duration else [WINDOW[predictor]]
    return [module_of(target) for target in targets]
