"""As stages.c, with the noise of an interpreter: python stages.py NAME=AMOUNT..."""

import sys
import time

START = time.monotonic() - time.process_time()


def loop(amount: float) -> None:
    total = 0
    for number in range(int(amount * 1.5e6)):
        total += number % 7


def allocate(amount: float) -> None:
    for _ in range(round(amount * 25)):
        [str(number) for number in range(40_000)]


def sleep(amount: float) -> None:
    time.sleep(amount / 10)


for argument in sys.argv[1:]:
    name, _, amount = argument.partition("=")
    begun = time.monotonic()
    {"loop": loop, "allocate": allocate, "sleep": sleep}[name](float(amount))
    print(f"{name},{begun - START},{time.monotonic() - START}")
