"""What a client's own files already bring to its sessions, so that nothing else need say it."""

from agentbrain.base.checkout import Checkout
from agentbrain.base.files import text_if_readable
from agentbrain.clients import NAMES, client_called
from agentbrain.clients.contract import Programs
from agentbrain.clients.settings import BLOCK_START, OWN_MARK

_HOOK = "agentbrain-hook"


def reads_block(name: str, checkout: Checkout | None) -> bool:
    """Whether our instruction block is in a file that the client shows its model."""
    if name not in NAMES:
        return False
    places = [None, checkout.root] if checkout else [None]
    texts = (text_if_readable(rule.file) for place in places for rule in client_called(name).rules("", place)[:1])
    return any(BLOCK_START in text or OWN_MARK in text for text in texts)


def has_start_hook(name: str, checkout: Checkout) -> bool:
    hooks = client_called(name).hooks if name in NAMES else None
    if not (hooks and any(hooks.parse(payload).moment == "start" for payload in hooks.probes(checkout.root, "id"))):
        return False
    client, programs = client_called(name), Programs(_HOOK, ["agentbrain"], {})
    places = (None, checkout.main if client.worktrees_share_config else checkout.root)
    files = {each.file for place in places for each in client.settings(programs, place) if _HOOK in str(each)}
    return any(_HOOK in text_if_readable(file) for file in files)
