"""Submodules and other repositories inside a worktree. A merge takes none of their files, and they go when it does."""

import os
from collections.abc import Iterator

from agentbrain.base import git

_SUBMODULE_MODE = "160000 "


def submodules(folder: str) -> list[str]:
    """Those that are checked out."""
    entries = git.run_git(folder, "ls-files", "--stage", "-z").split("\0")
    paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE_MODE)]
    return [path for path in paths if os.path.exists(os.path.join(folder, path, ".git"))]


def untracked_repositories(folder: str) -> list[str]:
    """Git lists every other new folder by its files."""
    return [path for path in git.uncommitted_files(folder) if path.endswith("/")]


def unpushed_submodules(folder: str, base: str, revisions: str = "HEAD") -> Iterator[str]:
    """Those with changes or commits that are nowhere else. What `base` pins came from elsewhere, on a branch or not."""
    for path in submodules(folder):
        inner = os.path.join(folder, path)
        pinned = git.run_git(folder, "rev-parse", "--quiet", "--verify", f"{base or 'HEAD'}:{path}", allowed=1).split()
        if (
            git.uncommitted_files(inner)
            or git.count_commits(inner, revisions, "--not", "--remotes", "--tags", *pinned)
            or any(unpushed_submodules(inner, "HEAD", revisions))
        ):
            yield path
