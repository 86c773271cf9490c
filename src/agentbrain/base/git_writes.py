"""Everything that we write to a repository: trees, snapshots, merges and worktrees. No commit hook runs."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from typing import NamedTuple

from agentbrain.base import git
from agentbrain.base.checkout import EVENTS_FOLDER, STATE_FOLDER
from agentbrain.base.git import NOT_EVENTS, GitError, run_git

_NOBODY = {"NAME": "Agent Brain", "EMAIL": "agentbrain@localhost"}
_OPERATIONS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class MergedTree(NamedTuple):
    tree: str
    conflicts: list[str]


def working_tree(folder: str, without: Sequence[str] = (), *, events_of: str = "HEAD") -> str:
    """The id of the tree that committing everything would give, less some untracked paths. The index is untouched.

    Sync's files are as they are in `events_of`, whatever has been written or staged since.
    """
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        if os.path.exists(index := _in_git_dir(folder, "index")):
            # With its time, by which git knows which files it has to read again.
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        if os.path.isdir(os.path.join(folder, EVENTS_FOLDER)):
            run_git(folder, "reset", "--quiet", events_of, "--", EVENTS_FOLDER, env=env)
        changed = run_git(folder, "ls-files", "-z", "--modified", "--deleted", NOT_EVENTS, env=env).split("\0")
        new = run_git(folder, "ls-files", "-z", "--others", "--exclude-standard", NOT_EVENTS, env=env).split("\0")
        wanted = [path for path in (*changed, *(path for path in new if not _is_under(path, without))) if path]
        paths = "".join(f"{path.rstrip('/')}\0" for path in wanted if not _is_under(path, [STATE_FOLDER]))
        run_git(folder, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", env=env, stdin=paths)
        return run_git(folder, "write-tree", env=env).strip()


def is_mid_operation(folder: str) -> bool:
    return any(os.path.exists(_in_git_dir(folder, name)) for name in _OPERATIONS)


def commit_tree(folder: str, tree: str, parents: Sequence[str], message: str) -> str:
    """In the user's name, or ours if git knows none."""
    is_known = run_git(folder, "var", "GIT_COMMITTER_IDENT", allowed=128)
    env = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in _NOBODY.items()}
    ancestry = [word for parent in parents for word in ("-p", parent)]
    return run_git(folder, "commit-tree", tree, *ancestry, "-m", message, env={} if is_known else env).strip()


def snapshot(folder: str, branch: str, tree: str, message: str) -> str:
    """Commit a tree that the working tree already holds, unless the branch has it. Returns the branch's commit."""
    before = git.tip(folder, branch)
    if git.tree_of(folder, before) != tree:
        commit = commit_tree(folder, tree, [before], message)
        run_git(folder, "update-ref", "-m", message, f"refs/heads/{branch}", commit, before)
    run_git(folder, "reset", "--quiet")
    return git.tip(folder, branch)


def merge_trees(folder: str, ours: str, theirs: str) -> MergedTree:
    """Without touching any working tree."""
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    if not (output := run_git(folder, "merge-tree", *options, ours, theirs, allowed=(1, 129))):
        raise GitError("Merging needs git 2.38 or newer. Upgrade git, or merge the task's branch by hand.")
    tree, *conflicts = output.split("\0")
    return MergedTree(tree, list(filter(None, conflicts)))


def fast_forward(repository: str, branch: str, old: str, new: str) -> None:
    """With the working tree that has the branch, if one does. Git refuses rather than overwrite a change there."""
    if folder := checked_out_at(repository, branch):
        safely = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", "--no-squash")
        run_git(folder, "merge", "--quiet", *safely, new)
    else:
        run_git(repository, "update-ref", f"refs/heads/{branch}", new, old)


def checked_out_at(repository: str, branch: str) -> str:
    for record in run_git(repository, "worktree", "list", "--porcelain", "-z").split("\0\0"):
        lines = record.split("\0")
        if f"branch refs/heads/{branch}" in lines and os.path.isdir(folder := lines[0].removeprefix("worktree ")):
            return folder
    return ""


def add_worktree(repository: str, path: str, branch: str, start: str) -> None:
    """On the branch as it is, if it exists. Git may still list the path, if its folder was deleted by hand."""
    target = [path, branch] if git.tip(repository, branch) else ["--no-track", "-b", branch, path, start]
    run_git(repository, "worktree", "add", "--quiet", "--force", *target)


def add_copy(repository: str, path: str, base: str, tree: str) -> None:
    """A worktree on no branch, whose uncommitted changes are those from a commit to a tree."""
    run_git(repository, "worktree", "add", "--quiet", "--detach", "--no-checkout", path, base)
    run_git(path, "read-tree", "--reset", "-u", tree)


def remove_worktree(repository: str, path: str, *, force: bool) -> None:
    run_git(repository, "worktree", "remove", *["--force"] * force, path, allowed=0 if os.path.exists(path) else 128)


def delete_branch(repository: str, branch: str) -> None:
    run_git(repository, "branch", "--quiet", "-D", branch)


def _in_git_dir(folder: str, name: str) -> str:
    return os.path.join(folder, run_git(folder, "rev-parse", "--git-path", name).removesuffix("\n"))


def _is_under(path: str, places: Sequence[str]) -> bool:
    return any(path == place or path.startswith(f"{place}/") for place in places)
