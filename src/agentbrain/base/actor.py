"""Who did something. The product stamps every field except `name`, which is only a label."""

from typing import NamedTuple

UNVERIFIED = "unverified"


class Actor(NamedTuple):
    origin: str = "user"
    """One of user, agent, check, git, transcript or import. From a source that is not trusted, unverified."""
    client: str = ""
    session: str = ""
    subagent: str = ""
    name: str = ""
    source: str = ""
    """git or nats, if this was done on another machine."""

    @property
    def party(self) -> tuple[str, str, str]:
        """What tells two actors apart, whatever they call themselves."""
        return self.origin, self.session, self.subagent

    def called(self, name: str) -> "Actor":
        return self._replace(name=name.strip() or self.name or self.client or self.origin)
