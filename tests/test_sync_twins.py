"""What two machines each began before they met: a topic, or the same note in both vaults."""

import pytest
from support import commit, write
from sync_support import exchange, syncing

from agentbrain import BrainError
from agentbrain.cli.vault import ensure_vault
from agentbrain.exchange.vault import ledger

NOTE = "# Deploys\nRun the migrations before the zebra rollout."


@pytest.fixture
def apart(machine, shop):
    """Each clone has made up an id for the project."""
    one, two = syncing(machine, shop)
    one.agent("s1").facts.store("database", "We use Postgres 14")
    two.agent("s2").facts.store("database", "We use Postgres 15")
    exchange(one, two)
    return one, two


def facts(mate, **options):
    return sorted(each.fact for each in mate.user.facts.all(**options))


@pytest.mark.parametrize("version", [14, 15, 16])
def test_the_next_fact_on_a_topic_replaces_both(apart, version):
    assert facts(apart[0], topic="database") == ["We use Postgres 14", "We use Postgres 15"]

    apart[1].agent("s2").facts.store("database", fact := f"We use Postgres {version}")
    exchange(*apart)

    assert facts(apart[0]) == facts(apart[1]) == [fact]
    assert apart[0].agent("s1").facts.store("database", fact).deduplicated


def test_an_agent_cannot_replace_the_users_word_in_either(apart):
    user = apart[0].user
    user.memories.confirm(max(each.id for each in user.facts.all()))
    with pytest.raises(BrainError, match="user's own word"):
        apart[0].agent("s1").facts.store("database", "We use SQLite")


def test_deleting_a_topic_erases_both(apart):
    assert apart[0].user.facts.delete(topic="database") == 2
    exchange(*apart)
    assert facts(apart[1]) == [] and "Postgres" not in apart[1].shared_text()


@pytest.mark.parametrize("first_to_delete", [0, 1])
def test_a_note_stays_for_as_long_as_either_vault_has_it(machine, shop, monkeypatch, first_to_delete):
    monkeypatch.setattr(ledger, "_SETTLED_SECONDS", 0)
    commit(shop, "Name the project", {".agentbrain/project.json": {"id": "prj_shared"}})
    pair, files = syncing(machine, shop), []

    def found():
        for _ in range(2):
            for mate in pair:
                mate.user.memories.recall("zebra")
            exchange(*pair)
        return [len(mate.user.memories.recall("zebra rollout")) for mate in pair]

    for mate in pair:
        ensure_vault(mate.user)
    for mate in pair:
        files.append(write(mate.folder / ".agentbrain/vault/Deploys.md", NOTE))
        assert found() == [1, 1]
    files.pop(first_to_delete).unlink()
    assert found() == [1, 1]
    files.pop().unlink()
    assert found() == [0, 0]
