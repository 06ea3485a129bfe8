"""Crawled pages on disk, at CACHE/pages/v1/HOST/PATH, byte for byte as the site sent them.

No rule declares them as output, so Snakemake never deletes them. A page is written whole or not at
all, and one that the user saves there by hand counts like any other.
"""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from corecast.outputs import atomic
from corecast.paths import slug


class PageStore:
    def __init__(self, cache: Path) -> None:
        self.root = cache / "pages" / "v1"

    def path(self, url: str) -> Path:
        parts = urlsplit(url)
        *folders, name = unquote(parts.path).split("/")
        # With an ending, the page /a and the folder of the page /a/b do not collide.
        name = name or "index"
        name = name if PurePosixPath(name).suffix else f"{name}.html"
        name = f"{name}?{parts.query}" if parts.query else name
        host = f"{parts.hostname}_{parts.port}" if parts.port else str(parts.hostname)
        return self.root.joinpath(*(slug(part) for part in (host, *folders, name) if part))

    def has(self, url: str) -> bool:
        return self.path(url).is_file()

    def put(self, url: str, content: bytes) -> None:
        with atomic(self.path(url)) as partial:
            partial.write_bytes(content)

    def note(self, url: str, ending: str) -> Path:
        """A hidden file beside the page, for the crawler's own state."""
        page = self.path(url)
        return page.with_name(f".{page.name}.{ending}")

    def host_note(self, url: str, ending: str) -> Path:
        """The same for a whole host, whichever port or scheme the URL has."""
        self.root.mkdir(parents=True, exist_ok=True)
        return self.root / f".{slug(str(urlsplit(url).hostname))}.{ending}"
