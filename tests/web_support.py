"""A real control room, and Debian's Chromium looking at it."""

import re
import shutil
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from typing import NamedTuple

import pytest


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict


class Room:
    def __init__(self, machine, folder, *command):
        words = ["agentbrain", *(command or ("ui", "--port", "0"))]
        self.process = machine.enter_context(subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True))
        machine.callback(self.process.terminate)
        found = next(filter(None, (re.search(r"(http://\S+)/\?token=(\S+)", line) for line in self.process.stdout)))
        self.url, self.origin, self.token = found[0], found[1], found[2]
        self.root = f"{self.origin}/{self.token}"

    def get(self, path, **fields):
        return self.request(f"{self.root}{path}?{urllib.parse.urlencode(fields)}")

    def post(self, path, **fields):
        return self.request(self.root + path, urllib.parse.urlencode(fields).encode())

    def request(self, url, body=None, **headers):
        try:
            response = urllib.request.urlopen(urllib.request.Request(url, body, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Reply(response.status, response.read().decode(), dict(response.headers))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """For one module only, since Playwright's event loop would be in the way of other tests' own."""
    from playwright.sync_api import sync_playwright

    home = {"HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), env=home)


@pytest.fixture
def page(browser):
    """Any error in its console, and any request to another machine, fails the test."""
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request.url))
        yield page
        assert problems == []
