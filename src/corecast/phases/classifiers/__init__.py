"""Phase classifiers by name. `base.Classifier` is their contract."""

CLASSIFIERS = {
    "table": "corecast.phases.classifiers.table:LeaderFollower",
    "2kmeans": "corecast.phases.classifiers.kmeans:TwoLevelKMeans",
    "pcakmeans": "corecast.phases.classifiers.kmeans:PcaKMeans",
    "gmm": "corecast.phases.classifiers.gmm:Gmm",
    "jump": "corecast.phases.classifiers.jump:JumpModel",
}
PAPER_CLASSIFIERS = ("table", "2kmeans", "pcakmeans", "gmm")
DEFAULT_CLASSIFIER = "jump"
MANUAL = "manual"
"""Not an estimator: its labels come from a file."""
