"""Files of a pinned commit, verified by their contents and cached as one archive."""

import hashlib
import lzma
import os
import shutil
import tarfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from corecast import locks
from corecast.errors import InputError
from corecast.sources.git_client import Member, members_of_commit
from corecast.sources.manifest import Entry
from corecast.sources.patterns import Patterns

LIMIT_BYTES = 1 << 30
LIMIT_FILES = 200_000


@dataclass(frozen=True)
class Tree:
    url: str
    commit: str
    paths: Sequence[str]
    sha256: str


def entries_of(
    tree: Tree,
    cache: Path,
    only: Sequence[str] = (),
    credit: str = "",
    say: Callable[[str], None] = print,
) -> list[Entry]:
    """The tree's files, or `only` some. Sources that differ in `only` alone share one fetch."""
    archive, hashes = _cached(tree, cache, say)
    retrieved = date.fromtimestamp(archive.stat().st_mtime).isoformat()
    used = sorted(filter(Patterns(only).match, hashes) if only else hashes)
    if not used:
        raise InputError(f"{tree.url}: `only` matches none of the {len(hashes):,} files. Widen it.")
    origin = f"{tree.url}@{tree.commit[:12]}"
    return [
        Entry(str(archive), f"{origin}/{path}", hashes[path], retrieved, credit, member=path)
        for path in used
    ]


def digest_of(hashes: dict[str, str]) -> str:
    """What `sha256sum FILES | sha256sum` prints for the files in byte order."""
    lines = (f"{hashes[path]}  {path}\n" for path in sorted(hashes))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _cached(tree: Tree, cache: Path, say: Callable[[str], None]) -> tuple[Path, dict[str, str]]:
    # With the pin alone as the name, a new commit under an old hash would give the old files.
    selection = hashlib.sha256("\0".join(sorted(tree.paths)).encode()).hexdigest()[:16]
    archive = cache / "git" / f"{tree.commit.lower()}-{selection}.zip"
    archive.parent.mkdir(parents=True, exist_ok=True)
    work = f".{archive.stem}.work-"
    with locks.held(archive.with_name(f".{archive.stem}.lock")):
        with suppress(OSError, BadZipFile, zlib.error, EOFError), ZipFile(archive) as stored:
            hashes = {name: _sha256(stored.read(name)) for name in stored.namelist()}
            if digest_of(hashes) == tree.sha256.lower():
                return archive, hashes
        for killed in archive.parent.glob(f"{work}*"):
            shutil.rmtree(killed, ignore_errors=True)
        with TemporaryDirectory(prefix=work, dir=archive.parent) as folder:
            hashes = _fetch(tree, fresh := Path(folder, "files.zip"), say)
            fresh.replace(archive)
    return archive, hashes


def _fetch(tree: Tree, target: Path, say: Callable[[str], None]) -> dict[str, str]:
    is_wanted = Patterns(tree.paths).match
    if mirror := os.environ.get("CORECAST_MIRROR"):
        origin = str(packed := _in_mirror(tree, Path(mirror).expanduser()))
        members = _members_of_tar(packed, is_wanted)
    else:
        say(f"{(origin := tree.url)}: fetching commit {tree.commit[:12]}")
        members = members_of_commit(tree.url, tree.commit, is_wanted, target.parent)
    with closing(members):
        hashes = _pack(members, target, origin)
    if not hashes:
        raise InputError(f"{origin}: `paths` matches no file. Start each at the repository's top.")
    if (found := digest_of(hashes)) != tree.sha256.lower():
        raise InputError(
            f"{origin}: wrong hash. The config pins {tree.sha256}, but the {len(hashes):,} files "
            f"have {found}. If they were meant to change, put the new hash in the config."
        )
    return hashes


def _pack(members: Iterable[Member], target: Path, origin: str) -> dict[str, str]:
    hashes: dict[str, str] = {}
    total = 0
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, size, read in members:
            if read is None or path in hashes or not _is_plain(path):
                raise InputError(
                    f"{origin}: {path[:200]!r} is a link, a submodule, a repeat or an unsafe path. "
                    "Leave it out of `paths`."
                )
            if (total := total + size) > LIMIT_BYTES or len(hashes) == LIMIT_FILES:
                raise InputError(
                    f"{origin}: `paths` matches more than the limit of {LIMIT_BYTES >> 20:,} MB "
                    f"or {LIMIT_FILES:,} files. Narrow it."
                )
            archive.writestr(path, content := read())
            hashes[path] = _sha256(content)
    return hashes


def _is_plain(path: str) -> bool:
    """Nothing is unpacked here, but the user may unpack the archive."""
    odd_names = {"", ".", "..", ".git"} & set(path.lower().split("/"))
    return path.isprintable() and "\\" not in path and len(path) < 4096 and not odd_names


def _in_mirror(tree: Tree, mirror: Path) -> Path:
    repository = unquote(urlsplit(tree.url).path).strip("/").removesuffix(".git")
    packed = mirror / repository / f"{tree.commit.lower()}.tar.xz"
    if not (_is_plain(repository) and packed.is_file()):
        raise InputError(
            f"{tree.url}: not in CORECAST_MIRROR. Save the commit's files as {packed}, or unset "
            "CORECAST_MIRROR."
        )
    return packed


def _members_of_tar(
    packed: Path, is_wanted: Callable[[str], bool]
) -> Generator[Member, None, None]:
    def content(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
        with _damage_explained(packed):
            return stream.read() if (stream := archive.extractfile(info)) else b""

    with _damage_explained(packed), tarfile.open(packed, "r:xz") as archive:
        for info in archive:
            if not info.isdir() and is_wanted(path := info.name.removeprefix("./")):
                read = partial(content, archive, info) if info.isfile() else None
                yield Member(path, info.size, read)


@contextmanager
def _damage_explained(packed: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise InputError(f"{packed}: is damaged or cut off ({error}). Copy it again.") from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
