"""Reading commit messages about reverts, as git, GitHub and conventional commits write them."""

import re

from agentbrain.base.git import Commit

_REVERTS_COMMIT = re.compile(r"(?i)this reverts commit\s+([0-9a-f]{7,64})\b(?:,\s+reversing\s+changes made to \w+)?\.?")
_REVERT_SUBJECT = re.compile(r'(?i)revert:? "(.+)"(.*)|revert(?:\([^)]*\))?!?: (.+)')
_REAPPLY_SUBJECT = re.compile(r'(?i)(?:re-?apply|re-?land):? (?:"(.+)".*|(.+))')
_PULL_REQUEST = re.compile(r"\s*\(#\d+\)$")
_BOILERPLATE = re.compile(
    r"(?im)^(?:[a-z]+(?:-[a-z]+)*-(?:by|id|on): .*|reverts \S*#\d+|\(cherry picked from .*|refs: .*|>.*|# .*)$"
)


def reverted_shas(body: str) -> list[str]:
    # Quoted lines are an earlier commit's message.
    return [sha.lower() for sha in _REVERTS_COMMIT.findall(re.sub(r"(?m)^>.*", "", body))]


def reverted_subject(subject: str) -> str:
    match = _REVERT_SUBJECT.fullmatch(subject)
    return (match[1] or match[3]) if match else ""


def title(commit: Commit) -> str:
    """GitHub and GitLab put a merged request's title in the body, under a subject that says nothing."""
    is_merge = commit.subject.startswith(("Merge pull request ", "Merge branch "))
    return (commit.body.partition("\n")[0] if is_merge else "") or commit.subject


def core_subject(subject: str) -> str:
    """A subject without the Revert "…" and Reapply "…" that were wrapped around it."""
    again = _REAPPLY_SUBJECT.fullmatch(subject)
    inner = (again[1] or again[2]) if again else reverted_subject(subject)
    return core_subject(inner) if inner else subject


def applies_again(commit: Commit, revert_sha: str, subject: str) -> bool:
    """Whether a commit says that it brings back a reverted change."""
    if any(revert_sha.startswith(sha) for sha in reverted_shas(commit.body)):
        return True
    is_revert = bool(reverted_subject(commit.subject))
    is_double_revert = bool(reverted_subject(reverted_subject(commit.subject)))
    is_wrapped = is_double_revert or bool(_REAPPLY_SUBJECT.fullmatch(commit.subject))
    # A subject such as "fix tests" comes again by chance.
    is_telling = not is_revert and len(subject.split()) >= 4
    return (is_wrapped or is_telling) and _bare(core_subject(commit.subject)) == _bare(subject)


def stated_reason(subject: str, body: str) -> str:
    """What a revert says beyond what git wrote for it."""
    standard = _REVERT_SUBJECT.fullmatch(subject)
    from_subject = _PULL_REQUEST.sub("", standard[2] or "").strip(" :-,") if standard else subject
    return ". ".join(filter(None, (from_subject, prose(_REVERTS_COMMIT.sub("", body)))))


def prose(body: str) -> str:
    return " ".join(_BOILERPLATE.sub("", body).split())


def _bare(subject: str) -> str:
    return _PULL_REQUEST.sub("", subject).casefold()
