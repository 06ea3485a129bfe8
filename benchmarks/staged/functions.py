"""As functions.c, for `python -X perf functions.py NAME=AMOUNT...`"""

import sys
import time
import zlib


def count_primes(amount: float) -> None:
    for number in range(int(amount * 22_000)):
        for divisor in range(2, 200):
            number % divisor


def build_index(amount: float) -> None:
    for _ in range(round(amount * 50)):
        index = {}
        for number in range(20_000):
            index[f"key{number}"] = number


def pack_blocks(amount: float) -> None:
    block = repr(list(range(20_000))).encode()
    for _ in range(round(amount * 15)):
        zlib.compress(block)


def waiting(amount: float) -> None:
    time.sleep(amount / 10)


for argument in sys.argv[1:]:
    name, _, amount = argument.partition("=")
    start = time.monotonic()
    globals()[name](float(amount))
    print(f"{name},{start},{time.monotonic()}")
