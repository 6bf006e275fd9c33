"""The cache, `--changed-since` and the editor follow a change in a module's callees and callers."""

import os
from contextlib import closing

import pytest
from support.modules import CAUTIOUS, CLIENT, LIVE, PRUNE, counting

from lintrules.engine import workers
from lintrules.engine.buffers import BufferLinter
from lintrules.engine.config import Overrides
from lintrules.text import SourceFile

REPORT = counting("from .api import get", "get")
LOCAL = "def get(path):\n    return [path]\n"
PAGE = "def page(rows, offset, limit):\n    return rows[offset : offset + limit]\n"
TOTAL = 'from .api import page\n\n\ndef total(rows, offset):\n    return {"total": len(page(rows, offset, 50))}\n'
COUNTED, EMPTIED = ["shop/report.py:5 dropped-bound"], ["ops/remote.py:9 error-as-zero"]


def test_the_cache_follows_a_callee(workspace):
    workspace.write({"shop/report.py": REPORT})
    assert workspace.found() == []
    for callee, expected in [(CLIENT, COUNTED), (LOCAL, []), (CLIENT, COUNTED)]:
        workspace.write({"shop/api.py": callee})
        assert workspace.found() == expected
    workspace.write({"shop/api/__init__.py": LOCAL})
    assert workspace.found() == []


def test_the_cache_follows_callers(workspace):
    workspace.write({"ops/remote.py": LIVE, "ops/prune.py": "print(1)\n"})
    assert workspace.found() == []
    for caller, expected in [(PRUNE, EMPTIED), (CAUTIOUS, []), (PRUNE, EMPTIED)]:
        workspace.write({"ops/prune.py": caller})
        assert workspace.found() == expected
    os.unlink("ops/prune.py")
    assert workspace.found() == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"shop/api.py": LOCAL}, {"shop/api.py": CLIENT}, COUNTED),
        ({"ops/prune.py": CAUTIOUS}, {"ops/prune.py": PRUNE}, EMPTIED),
        ({}, {"ops/prune.py": PRUNE}, EMPTIED),
        ({"shop/api.py": CLIENT}, {"shop/api.py": "# Edited.\n" + CLIENT}, []),
        ({"ops/prune.py": PRUNE}, {"ops/prune.py": "# Edited.\n" + PRUNE}, []),
    ],
)
def test_a_change_is_blamed_for_what_it_causes_elsewhere_and_no_more(workspace, before, after, expected):
    workspace.git("init", "--initial-branch", "main")
    workspace.write({"shop/report.py": REPORT, "ops/remote.py": LIVE, **before})
    workspace.git("add", "--all")
    workspace.git("commit", "--message", "step")
    workspace.write(after)
    assert workspace.found("--changed-since", "main") == expected


@pytest.mark.parametrize(
    ("name", "content", "other", "saved", "unsaved"),
    [
        ("shop/report.py", REPORT, "shop/api.py", LOCAL, CLIENT),
        ("ops/remote.py", "\n" * 400 + LIVE, "ops/prune.py", CAUTIOUS, PRUNE),
    ],
)
def test_the_editor_sees_unsaved_modules(workspace, name, content, other, saved, unsaved):
    workspace.write({name: content.lstrip(), other: saved})
    file, path = SourceFile(str(workspace.root / name), content), str(workspace.root / other)
    with closing(BufferLinter(Overrides())) as linter:
        before = linter.lint(file, str(workspace.root))
        after = linter.lint(file, str(workspace.root), {path: SourceFile(path, unsaved)})
    assert (len(before.report.findings), len(after.report.findings)) == (0, 1)
    assert path in before.dependencies


def test_an_edit_to_another_function_of_the_callee_checks_only_that_file(workspace, monkeypatch):
    workspace.write({"shop/report.py": REPORT, "shop/api.py": f"def other():\n    return 1\n\n\n{LOCAL}"})
    workspace.run()
    names, check_all = [], workers.check_all
    monkeypatch.setattr(workers, "check_all", lambda jobs: names.extend(one.path for one in jobs) or check_all(jobs))
    workspace.write({"shop/api.py": f"def other():\n    print(2)\n    return 2\n\n\n{LOCAL}"})
    workspace.run()
    assert [os.path.basename(name) for name in names] == ["api.py"]


def test_a_base_class_that_starts_to_fetch_is_seen_through_its_heir(workspace):
    heir = "from shop.base import Base\n\n\nclass Repo(Base):\n"
    heir += "    def listing(self, kind):\n        return self.get(kind)\n"
    user = 'from shop.repo import Repo\n\nprint("Total:", len(Repo().listing("tags")))\n'
    base = "import requests\n\n\nclass Base:\n    def get(self, kind):\n        return {}\n"
    fetch = 'requests.get(f"https://api.github.com/repos/acme/shop/{kind}", timeout=9).json()'
    rules = []
    for body in ("[]", fetch):
        workspace.write({"shop/report.py": user, "shop/repo.py": heir, "shop/base.py": base.format(body)})
        findings = workspace.report()["findings"]
        rules.append([one["rule"] for one in findings if one["path"] == "shop/report.py"])
    assert rules[0] == []
    assert "dropped-bound" in rules[1]


def test_a_remembered_mark_moves_with_its_module(workspace):
    lines = []
    for head in ("", "def other():\n    return 1\n\n\n"):
        workspace.write({"shop/report.py": TOTAL, "shop/api.py": head + PAGE})
        (finding,) = workspace.report()["findings"]
        lines += [mark["line"] for mark in finding["related"] if mark["path"] == "shop/api.py"][:1]
    assert lines == [2, 6]


def test_the_cache_follows_how_a_shared_client_is_set_up(workspace):
    session = "import requests\n\nsession = requests.Session()\n"
    hook = 'session.hooks["response"].append(lambda reply, **options: reply.raise_for_status())\n'
    count = 'from .http import session\n\nassert not session.get(URL).json().get("alerts", [])\n'
    workspace.write({"fleet/count.py": count, "fleet/http.py": session})
    assert workspace.found() == ["fleet/count.py:3 error-as-zero"]
    workspace.write({"fleet/http.py": session + hook})
    assert workspace.found() == []
