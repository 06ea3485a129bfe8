import planted
import pytest

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.store import save_advisor


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """A model of 60 synthetic CPUs, of which the last 12 were never benchmarked."""
    folder, cpus = tmp_path_factory.mktemp("planted"), planted.catalog()
    suite = planted.suite(cpus[:48])
    scores = planted.suite(cpus[:48], {"points": (0.8, 0.1, 0.1, 0)}, name="scored")
    advisor = Advisor.fit(cpus, [suite, scores.assign(unit="score")], 300, 0, synthetic=True)
    save_advisor(advisor, folder / "advisor")
    return folder
