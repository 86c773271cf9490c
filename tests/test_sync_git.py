"""Sharing memory through files in the repository."""

import pytest
from support import LIMITER, git, reject
from sync_support import Teammate


@pytest.fixture
def pair(machine, shop):
    mates = Teammate(machine, shop, "one"), Teammate(machine, shop, "two")
    for mate in mates:
        mate.user.sync.git(trust=True)
    return mates


def test_clones_that_both_add_memory_merge_and_warn_each_other(pair):
    one, two = pair
    first, second = reject(one.user), reject(two.user, "Store prices as floats")
    two.user.sync.git()

    assert two.pull_from(one).received == 2 and one.pull_from(two).received == 2

    assert [match.memory.id for match in two.user.warnings.pre_check(LIMITER["action"]).matches] == [first.id]
    assert one.user.decisions.get(second.id).outcome == "rejected"
    for mate in pair:
        assert mate.user.sync.git().sent == 0 and git(mate.folder, "status", "--porcelain") == ""
