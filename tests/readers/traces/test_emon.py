from math import nan

import pytest

from corecast.errors import InputError

HEADER = (
    "EMON Version .............. V11.41\ncounter 0 ........ INST_RETIRED.ANY\n"
    "-----------------------------\n0\t0\t0\nTSC Freq ........ 1000.00 MHz\n"
    "Version Info: public V11.41 (Jul  7 2023 at 13:20:27) Some Processor M:85 S:4\n\n"
)
CYCLES, INSTRUCTIONS = "CPU_CLK_UNHALTED.THREAD", "INST_RETIRED.ANY"


def group(ticks=100_000_000, end="==========", **events):
    names = {"cycles": CYCLES, "instructions": INSTRUCTIONS}
    rows = (
        "\t".join(
            [names.get(name, name), *(v if v == "N/A" else f"{v:,}" for v in (ticks, *values))]
        )
        for name, values in events.items()
    )
    return "10/25/2023 20:28:16.774\n" + "".join(f"{row}\t\n" for row in rows) + f"{end}\n"


@pytest.mark.usefixtures("small_batches")
def test_the_busy_cpu_is_found_among_polling_ones(read):
    first = group(cycles=[2000, 2001, 2002], instructions=[1600, 200, 220], UNC_M=[5, 6, 7])
    second = group(cycles=[2000, 2001, "N/A"], instructions=[210, 1800, "N/A"], UNC_M=[1, 1, 1])
    reading = read(HEADER + (first + second) * 3 + "0.6s real\ncpu 0:  0.6s user\n")
    assert reading.table["cycles"].tolist() == [2000, 2001] * 3
    assert reading.table["instructions"].tolist() == [1600, 1800] * 3
    assert reading.table["UNC_M"].tolist() == [18, 3] * 3
    assert reading.table["time_s"].tolist() == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert not reading.rejected


def test_a_group_without_instructions_is_scaled_by_time_and_flagged(read):
    first = group(end="----------", cycles=[1, 20], instructions=[1, 100])
    reading = read(HEADER + first + group(200_000_000, MISS=[1000, 30]) + first)
    assert reading.table["MISS"].tolist() == pytest.approx([15, nan], nan_ok=True)
    assert reading.table["time_s"].tolist() == pytest.approx([0.3, 0.4])
    assert reading.table["duration_s"].tolist() == pytest.approx([0.1, 0.1])
    assert "approximate" in reading.remarks[0]


def test_an_event_keeps_its_rate_against_the_instructions_of_its_own_group(read):
    first = group(end="----------", cycles=[50], instructions=[100], A=[10])
    reading = read(HEADER + first + group(cycles=[70], instructions=[300], B=[3]))
    assert reading.table.loc[0, "cycles":].tolist() == [120, 400, 40, 4]
    assert not any("approximate" in remark for remark in reading.remarks)


def test_a_last_row_cut_anywhere_gives_no_wrong_number(read):
    whole = group(instructions=[1000, 1000], cycles=[1234, 1234])
    for length in range(whole.index(CYCLES), len(whole)):
        table = read(HEADER + whole + whole[:length]).table
        assert table["cycles"].fillna(2468).tolist() == [2468, 2468]


def test_reference_cycles_do_not_stand_in_for_cycles(read):
    reading = read(group(instructions=[5], **{"CPU_CLK_UNHALTED.REF_TSC": [9]}))
    assert reading.table[["cycles", "time_s"]].isna().all(axis=None)
    assert any("ticks at a fixed rate" in remark for remark in reading.remarks)


def test_spreadsheet_output_is_refused(read):
    with pytest.raises(InputError, match="without -V and -X"):
        read(f"{HEADER}timestamp;{INSTRUCTIONS};\n1;2;\n")
