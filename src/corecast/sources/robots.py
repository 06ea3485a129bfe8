"""What a robots.txt allows corecast, by RFC 9309."""

import re

from protego import Protego

from corecast.sources.web import ROBOT_NAME

_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:[ \t]*)([\w-]+).*", re.IGNORECASE)


class Robots:
    def __init__(self, content: bytes) -> None:
        lines = content.decode("utf-8-sig", errors="replace").splitlines()
        self._rules = Protego.parse("\n".join(_AGENT_LINE.sub(_whole_token, x) for x in lines))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, ROBOT_NAME)

    @property
    def delay_s(self) -> float:
        return self._rules.crawl_delay(ROBOT_NAME) or 0


def _whole_token(line: re.Match[str]) -> str:
    """Protego would apply a group for `core` to corecast, and none for `corecast/1.0`."""
    return line[1] + (ROBOT_NAME if line[2].lower() == ROBOT_NAME else "another")
