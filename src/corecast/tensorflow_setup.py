"""Importing TensorFlow quietly and quickly, within the job's threads."""

import os
import sys
from functools import cache
from typing import Any


@cache
def tensorflow() -> Any:
    """The module, set to the threads that Snakemake gave this job (one outside Snakemake)."""
    threads = int(os.environ.get("OMP_NUM_THREADS", "1"))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # AVX-512, where the CPU has it, saves a fifth of the network's training.
    os.environ.setdefault(
        "XLA_FLAGS", "--xla_cpu_prefer_vector_width=512 --xla_cpu_multi_thread_eigen=false"
    )
    os.environ["TF_NUM_INTRAOP_THREADS"] = str(threads)
    os.environ["TF_NUM_INTEROP_THREADS"] = "1"
    # TensorFlow preloads Keras if it can, which takes a third of the import and is not used here.
    sys.modules.setdefault("keras", None)  # type: ignore[arg-type]
    try:
        import tensorflow as tf
    finally:
        if sys.modules["keras"] is None:
            del sys.modules["keras"]
    return tf
