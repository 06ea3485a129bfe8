"""Synthetic texts of `perf script`, from planted stages."""

import numpy as np

LIBC, APP = "/usr/lib/libc.so.6", "/home/someone/app"
STEP = 0.002


def sample(time, frames, thread="app  100", event="2000000 cpu-clock"):
    """`frames` go from the root to the leaf. Each is a function, or `function@path`."""
    parts = (frame.partition("@") for frame in reversed(frames))
    lines = "".join(f"\t    4005d0 {name}+0x1f ({path or APP})\n" for name, _, path in parts)
    return f"{thread} {time:12.6f}: {event}: \n{lines.replace('[unknown]+0x1f', '[unknown]')}\n"


def script(*stages, seed=0, thread="app  100"):
    """Each stage has its seconds, and its stacks as `main;work`: one, a dict of their shares, or
    None for a sleep."""
    rng, time, text = np.random.default_rng(seed), 5000.0, []
    for seconds, stacks in stages:
        count = round(seconds / STEP)
        shares = {stacks: 1} if isinstance(stacks, str) else stacks
        if shares:
            chosen = rng.choice(
                list(shares), count, p=np.array([*shares.values()]) / sum(shares.values())
            )
            for at, stack in enumerate(chosen, start=1):
                program, _, frames = stack.rpartition("|")
                own = f"{program}  100" if program else thread
                text.append(sample(time + at * STEP, frames.split(";"), own))
        time += count * STEP
    return "".join(text)
