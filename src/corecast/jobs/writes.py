"""Making sure that a job replaces no file of the user's, whenever that was saved."""

from collections.abc import Iterable
from pathlib import Path

from corecast.jobs.earlier import rescue
from corecast.jobs.job_log import say
from corecast.jobs.receipts import Receipt
from corecast.paths import file_digest


class Writes:
    """Before a job starts, the outputs that its receipt names are removed. Others are left."""

    def __init__(self, receipt: Receipt, outputs: Iterable[str]) -> None:
        self._receipt = receipt
        self._files = {path for path in map(Path, outputs) if not path.is_dir()}
        self._clear(self._files)

    def guard(self, new: Path, place: Path) -> None:
        if place in self._files:
            written = self._receipt.hashes() | {str(place): file_digest(new)}
            self._clear([place])
            self._receipt.write_unfinished(written)

    def _clear(self, places: Iterable[Path]) -> None:
        if others := sorted(self._receipt.others_among(map(str, places))):
            say(rescue(Path(*others[0].parts[:2]), others))
