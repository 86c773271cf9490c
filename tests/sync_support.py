"""Several machines: each has a home and a clone of its own."""

from support import git

from agentbrain import Actor, Brain


class Teammate:
    def __init__(self, machine, origin, name):
        self.machine = machine
        self.folder = machine.home / name / origin.name
        self.home = machine.home / name / "brain"
        self.env = {"AGENT_BRAIN_DIR": str(self.home)}
        git(machine.home, "clone", "-q", str(origin), str(self.folder))
        self.user = self.brain(Actor("user"))

    def brain(self, actor):
        return self.machine.enter_context(Brain(self.folder, home=self.home, actor=actor))

    def agent(self, session, client="claude-code"):
        return self.brain(Actor("agent", client, session))

    def cli(self, *arguments, code=0):
        return self.machine.cli(self.folder, *arguments, code=code, env=self.env)

    def commit(self):
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-qm", "Share", "--allow-empty")

    def pull_from(self, other):
        """The other syncs and commits, and this one merges that and syncs."""
        other.user.sync.run()
        other.commit()
        self.commit()
        git(self.folder, "pull", "-q", "--no-rebase", "--no-edit", str(other.folder), "main")
        return self.user.sync.git()
