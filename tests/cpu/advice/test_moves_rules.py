"""Each candidate differs from today's machine in the one way that its name says."""

from types import SimpleNamespace

import pandas as pd
import pytest
from numpy import nan

from corecast.cpu.advice.answers import MovesKeep
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.moves import Moves, with_traits
from corecast.cpu.advice.question import Question

TRAITS = ["burstable", "gpu", "bare_metal", "local_disk", "storage", "confidential"]
RENTED = {"instance": "i", "provider": "north", "in_catalog": True, "threads": 8, "sockets": 1}
RENTED |= {"memory_gb": 32, "most_gb": nan, "is_current": False} | dict.fromkeys(TRAITS, False)
BOUGHT = {"instance": None, "provider": None, "memory_gb": nan, "most_gb": 32}
UNLISTED = {"in_catalog": False, "provider": None, "memory_gb": nan}
CANDIDATES = {
    "alike": {},
    "disk": {"local_disk": True},
    "larger": {"threads": 16},
    "smaller": {"threads": 4},
    "less_memory": {"memory_gb": 31},
    "south": {"provider": "south"},
    "burstable": {"burstable": True},
    "metal": {"bare_metal": True},
    "itself": {"configuration": "today"},
    "owned_too": {"is_current": True},
}
PLAIN = {"alike", "disk"}


def table_of(today, candidates):
    rows = {"today": today | {"is_current": True}} | candidates
    return pd.DataFrame([RENTED | {"configuration": name} | row for name, row in rows.items()])


def open_to(today, candidates=CANDIDATES, measured=None, **question):
    table = table_of(today, candidates)
    return set(
        table["configuration"][Moves(table, Question(measured, None, **question)).open_to(0)]
    )


@pytest.mark.parametrize(
    ("question", "further"),
    [
        ({}, ""),
        ({"measured": SimpleNamespace(is_one_size=True)}, ""),
        ({"measured": SimpleNamespace(is_one_size=False)}, "larger smaller"),
        ({"filters": Filters(vcpus=(2, 16))}, "larger smaller"),
        ({"filters": Filters(provider=["north", "south"])}, "south"),
        ({"filters": Filters(include="bare-metal")}, "metal"),
        ({"shortlist": pd.DataFrame()}, "larger smaller south burstable metal"),
    ],
)
def test_an_instance_keeps_what_the_question_does_not_free(question, further):
    assert open_to({}, **question) == PLAIN | set(further.split())


@pytest.mark.parametrize(
    ("today", "names"),
    [
        ({"local_disk": True}, {"disk"}),
        ({"burstable": True}, {"burstable"}),
        ({"threads": 12}, {"larger"}),
        ({"threads": 32}, set()),
        *[({trait: True}, set()) for trait in ("gpu", "storage", "confidential")],
        (BOUGHT | {"threads": 4, "sockets": 2}, PLAIN | {"south", "less_memory"}),
        (UNLISTED, PLAIN | {"south", "less_memory", "larger", "smaller"}),
    ],
)
def test_what_is_open_depends_on_todays_machine(today, names):
    assert open_to(today) == names


def test_a_bought_machine_needs_the_threads_and_room_for_the_memory():
    changes = {"alike": {}, "larger": {"threads": 16}, "smaller": {"threads": 4}}
    changes |= {"two_small": {"threads": 4, "sockets": 2}, "no_room": {"most_gb": 31}}
    cpus = {name: BOUGHT | change for name, change in changes.items()}
    # A CPU of today's size does not shut out the next size of instance.
    found = open_to({}, cpus | {"rented": {"threads": 16}})
    assert found == {"alike", "larger", "two_small", "rented"}


def test_an_unlisted_type_is_open_whatever_its_size():
    assert open_to({}, {"own": UNLISTED | {"threads": 2}, "alike": {}}) == {"own", "alike"}


@pytest.mark.parametrize(
    ("today", "others", "filters", "remark"),
    [
        ({}, [{}], {}, (True, True, False)),
        ({}, [{}, BOUGHT], {"provider": "north"}, (False, True, True)),
        (BOUGHT, [{}], {"vcpus": 8}, (False, False, False)),
        (BOUGHT, [{"is_current": True}, {}], {}, (True, True, False)),
    ],
)
def test_the_remark_says_what_the_moves_keep(today, others, filters, remark):
    table = table_of(today, dict(enumerate(others)))
    moves = Moves(table, Question(None, None, filters=Filters(**filters)))
    assert moves.remark(table) == MovesKeep(*remark)


def test_traits_are_read_from_the_name_and_a_cpu_has_none():
    names = {"provider": ["aws", "aws", None], "instance": ["m6id.large", "i4i.large", None]}
    table = pd.DataFrame(names).assign(burstable=[True, False, None], gpu=None, bare_metal=None)
    found = with_traits(table)[TRAITS]
    traits = [list(found.columns[row]) for row in found.to_numpy()]
    assert traits == [["burstable", "local_disk"], ["storage"], []]
