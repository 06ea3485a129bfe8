"""A job knows its own outputs from the user's, at whatever moment those were saved."""

from pathlib import Path

from corecast import outputs
from corecast.jobs.receipts import Receipt
from corecast.jobs.writes import Writes
from corecast.outputs import write_text


def test_files_saved_before_while_and_after_a_job_writes_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = before, during, after = [f"results/mine/{name}.csv" for name in "abc"]
    receipt = Receipt.of_log("results/mine/logs/job.log")
    write_text(before, "before")
    monkeypatch.setattr(outputs, "BEFORE_REPLACING", [Writes(receipt, names).guard])
    Path(during).write_text("during")
    for name in names:
        write_text(name, "table")
    assert {path.read_text() for path in tmp_path.glob("*/*/earlier/*/*")} == {"before", "during"}
    assert not receipt.others_among(names) and not receipt.matches("spec", [], names)
    Path(after).write_text("after")
    receipt.write("spec", [], {}, names)
    assert receipt.others_among(names) == [Path(after)]
