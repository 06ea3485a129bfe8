"""Seeds derived from names, so that adding work never changes the draws of other work."""

import hashlib


def derive_seed(*parts: object) -> int:
    digest = hashlib.sha256("\0".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
