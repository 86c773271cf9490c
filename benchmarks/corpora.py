"""Pinned bodies of real code, fetched from PyPI, npm and Debian 12 with their usual clients."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple


class Corpus(NamedTuple):
    name: str
    registry: str
    package: str
    folder: str
    """A glob for the sources in the unpacked package."""
    endings: tuple[str, ...]


CORPORA = [
    Corpus("django", "pypi", "django==5.2.7", "django", (".py",)),
    Corpus("rich", "pypi", "rich==14.1.0", "rich", (".py",)),
    Corpus("rxjs", "npm", "rxjs@7.8.2", "package/src", (".ts",)),
    Corpus("zod", "npm", "zod@4.1.5", "package/src", (".ts",)),
    Corpus("react-native", "npm", "react-native@0.81.4", "package/ReactAndroid/src/main", (".kt",)),
    Corpus("guava", "source", "guava-libraries=31.1-1", "*/guava/src", (".java",)),
    Corpus("gin", "deb", "golang-github-gin-gonic-gin-dev=1.8.1-1", "usr/share/gocode/src/*/*/gin", (".go",)),
    Corpus("tokio", "deb", "librust-tokio-dev=1.24.2-1", "usr/share/cargo/registry/*/src", (".rs",)),
    Corpus("redis", "source", "redis", "redis-7.0.15/src", (".c", ".h")),
]
OTHER_LANGUAGES = [
    Corpus("eslint", "npm", "eslint@9.36.0", "package/lib", (".js",)),
    Corpus("leveldb", "source", "leveldb=1.23-4", "leveldb-*", (".cc", ".h")),
    Corpus("edge", "npm", "edge-js@24.0.4", "package/src", (".cs",)),
    Corpus("activerecord", "deb", "ruby-activerecord", "usr/share/rubygems-integration/all/gems/*/lib", (".rb",)),
    Corpus("twig", "deb", "php-twig", "usr/share/php/Twig", (".php",)),
    Corpus("expo", "npm", "expo-modules-core@2.5.0", "package/ios", (".swift",)),
    Corpus("scala-xml", "source", "scala-xml=1.0.3-3.1", "*/src/main", (".scala",)),
    Corpus("bats", "deb", "bats=1.8.2-1", "usr/lib/bats-core", (".bash",)),
]
TEST_FOLDERS = {"test", "tests", "__tests__", "Tests", "testdata"}


def fetch(corpus: Corpus, root: Path) -> Path:
    """A git repository that holds the corpus's source files, less its tests."""
    target = root / corpus.name
    if target.exists():
        return target
    with tempfile.TemporaryDirectory() as scratch:
        unpack(corpus, Path(scratch), root)
        [top] = [path for path in Path(scratch).glob(corpus.folder) if path.is_dir()]
        for path in top.rglob("*"):
            relative = path.relative_to(top)
            is_test = TEST_FOLDERS & set(relative.parts) or path.stem.endswith(("_test", ".test", ".spec"))
            if path.suffix in corpus.endings and path.is_file() and not is_test:
                (target / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target / relative)
    run(target, "git", "init", "-q")
    run(target, "git", "add", "-A")
    return target


def unpack(corpus: Corpus, folder: Path, root: Path) -> None:
    if corpus.registry == "pypi":
        run(folder, sys.executable, "-m", "pip", "download", "--no-deps", corpus.package)
        shutil.unpack_archive(next(folder.glob("*.whl")), folder, "zip")
    elif corpus.registry == "npm":
        run(folder, "npm", "pack", corpus.package)
        run(folder, "tar", "xf", next(folder.glob("*.tgz")))
    elif corpus.registry == "deb":
        run(folder, "apt-get", "download", corpus.package)
        run(folder, "dpkg-deb", "-x", next(folder.glob("*.deb")), ".")
    else:
        run(folder, "apt-get", *source_lists(root), "source", "--download-only", corpus.package)
        run(folder, "tar", "xf", next(folder.glob("*.orig.tar.?z*")))


def source_lists(root: Path) -> list[str]:
    """Options that give apt source indexes of its own, from the mirrors that this machine already uses."""
    apt = root / "apt"
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": "."}
    options = [f"-oDir::{option}={apt / place}" for option, place in places.items()]
    if not apt.exists():
        (apt / "lists/partial").mkdir(parents=True)
        line = "deb-src $(REPO_URI) $(RELEASE) main"
        targets = run(root, "apt-get", "indextargets", "--format", line, "Origin: Debian").splitlines()
        (apt / "sources.list").write_text("\n".join(sorted(set(targets))) + "\n")
        run(root, "apt-get", *options, "update")
    return options


def run(folder: Path, *command: object) -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout
