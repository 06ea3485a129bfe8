"""Importing TensorFlow quietly, within the job's threads."""

import os
from functools import cache
from typing import Any


@cache
def tensorflow() -> Any:
    """The module, set to the threads that Snakemake gave this job (one outside Snakemake)."""
    threads = int(os.environ.get("OMP_NUM_THREADS", "1"))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ["TF_NUM_INTRAOP_THREADS"] = str(threads)
    os.environ["TF_NUM_INTEROP_THREADS"] = "1"
    import tensorflow as tf

    return tf
