"""Models of relative runtime. To add one: a `RuntimeModel` subclass and a line here."""

MODELS = {
    "lr": "corecast.cpu.models.linear:LinearModel",
    "dnn": "corecast.cpu.models.dnn:DeepNetwork",
    "gbt": "corecast.cpu.models.boosted:BoostedTrees",
    "gp": "corecast.cpu.models.gp:GaussianProcess",
    "advisor": "corecast.cpu.advice.studied:StudiedAdvisor",
}
