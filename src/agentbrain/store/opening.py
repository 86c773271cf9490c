"""Creating the store, and bringing an older one up to this program's format."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import apsw

from agentbrain.base.errors import StoreError
from agentbrain.base.home import make_home, store_path
from agentbrain.store.database import APPLICATION_ID, PAGE_SIZE, Database


def open_store(home: str) -> Database:
    path = store_path(home)
    # The log is looked for first: if another process is creating the store, the file comes before its log.
    has_log = os.path.exists(f"{path}-wal")
    if not os.path.exists(path):
        if has_log:
            raise StoreError(f"{path} is missing but its -wal file is there. Restore the store, or remove that file.")
        _create(home, path)
    database = Database(path)
    database.run("PRAGMA cache_size = -16000")
    migrate(database, migrations())
    return database


def migrations() -> list[str]:
    return [file.read_text("utf-8") for file in sorted((Path(__file__).parent / "migrations").glob("*.sql"))]


def migrate(database: Database, scripts: Sequence[str]) -> None:
    """Run the scripts that the store has not had, in one transaction, after a backup beside it."""
    if database.version >= len(scripts):
        return
    with database.transaction():
        # Another process may have done it while we waited for the lock.
        version = database.version
        if 0 < version < len(scripts):
            _back_up(database.path, f"{database.path}.v{version}.backup")
        for number, script in enumerate(scripts[version:], version + 1):
            database.run(script)
            database.run(f"PRAGMA user_version = {number}")


def _create(home: str, path: str) -> None:
    """Build the file aside and link it into place, so nobody ever sees a store that is half made."""
    try:
        make_home(home)
        os.chmod(home, 0o700)
        with tempfile.TemporaryDirectory(dir=home) as folder:
            draft = Path(folder, "new.db")
            draft.touch(0o600)
            with closing(apsw.Connection(str(draft))) as connection:
                connection.pragma("page_size", PAGE_SIZE)
                connection.pragma("application_id", APPLICATION_ID)
                connection.pragma("journal_mode", "wal")
            with closing(Database(str(draft))) as database:
                migrate(database, migrations())
            with suppress(FileExistsError):
                os.link(draft, path)
    except (OSError, apsw.Error) as error:
        raise StoreError(
            f"Cannot create {path} ({error}). Check AGENT_BRAIN_DIR; in a sandbox, use the MCP tools instead."
        ) from error


def _back_up(path: str, backup: str) -> None:
    Path(backup).unlink(missing_ok=True)
    Path(backup).touch(0o600)
    with closing(Database(path)) as reader:
        reader.run("VACUUM INTO ?", (backup,))
