"""One headless run."""

from agentbrain.runner.launch import Launch, Outcome


def drive_headless(launch: Launch) -> Outcome:
    raise NotImplementedError
