"""A comment vouches for a write that nothing guards.

"This is fine" above an overwrite marks the place where somebody saw the risk and answered it with words. The words
stay when the facts change, and they tell every later reader not to look. The write then destroys an edit, a commit or
a row, and reports success.

The rule speaks when a comment or docstring

- dismisses the write: "this is fine", "harmless", "by design", "safe to overwrite", "force push is safe"; or
- makes a claim that nothing enforces: "nobody else", "no lock needed", "always stale", "already pushed", "idempotent".

Writes are truncating opens, copies, moves, deletes, `>`, `sed -i`, `rsync --delete`, `git push --force`,
`git reset --hard`, `crontab -`, `kubectl replace`, SQL with no test of the row's version, and a store's `put`
or `save`.

It is silent when a guard on the same target comes first: a test that it does not exist, a test of its content, age
or version, a held lock, a lease, a backup, an exclusive mode, or the user's consent. An `if` on something else is no
guard, nor is a test that the target exists, and only a lock or a version test answers "no lock needed". It is also
silent for appends, for the code's own temporary files, caches and build output, in tests, and when the comment is
negated or is about something else.

"Idempotent" is reported by default where a second run drops data, or puts back a file that people edit: one in their
home folder, a Git hook, or settings that are copied from an example or have blanks to fill in. A generated `.env` is
none of these. Under `--strict` it is reported for other overwrites too, as are writes to a run's own reports, writes in
an image build, "no lock needed" beside a lone `rm` of a file, comments that point at a check which is not in sight, and
a claim within a comment of over 70 words (for "idempotent", only if the write is also over 40 lines below). So is
an aside that excuses something other than a loss: "(it is still indexed, but that's ok)".

## Bad

```sh install.sh
#!/usr/bin/env bash
set -euo pipefail

# Nobody edits the settings, so they are safe to overwrite.
cp settings.example.json settings.json
```

```python notes.py
import sys
from pathlib import Path

title, body = sys.argv[1:]
# Titles are unique, so overwriting is fine.
Path(f"{title}.md").write_text(body)
```

## Good

```sh install.sh
#!/usr/bin/env bash
set -euo pipefail

if [ -e settings.json ] && ! cmp -s settings.example.json settings.json; then
  echo "settings.json has been edited; not replacing it" >&2
  exit 1
fi
# Nobody has edited the settings, so they are safe to overwrite.
cp settings.example.json settings.json
```

```python notes.py
import sys

title, body = sys.argv[1:]
with open(f"{title}.md", "x") as note:
    note.write(body)
```

## Recipe

A guarded write replaces a file only if it still holds what the writer read. The lock makes the test and the write one
step, and the rename means that no reader sees half a file. Every writer has to go through it.

```python guarded_write.py
import fcntl
import os
import shutil
from pathlib import Path


def guarded_write(path: Path, expected: str | None, new: str) -> None:
    # `expected` is the text that was read, or None if the file must not exist yet.
    with open(f"{path}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        current = path.read_text() if path.exists() else None
        if current != expected:
            raise RuntimeError(f"{path} has changed since it was read")
        draft = Path(f"{path}.tmp")
        draft.write_text(new)
        if current is not None:
            shutil.copymode(path, draft)
        os.replace(draft, path)
```

```sh guarded_write.sh
# guarded_write FILE AS_READ NEW: AS_READ is a copy of FILE, taken when it was read.
guarded_write() (
  flock 9 || exit
  cmp -s "$1" "$2" || { echo "$1 has changed since it was read" >&2; exit 1; }
  cp -p "$1" "$1.tmp" && cat "$3" > "$1.tmp" && mv "$1.tmp" "$1"
) 9>>"$1.lock"
```
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault

_ENDS_A_CLAIM = r"(?=\s*[^\w \t]|\s*$| (?:to|here|now|because|since|as|and|in|for|so|but|hence|though|anyway|e|behav))"
_BEFORE_A_VERB = r"(?:\s|#)+(?:\w+ ){0,2}(?:over-?w|clobber|replac|trunc|remov|wip|forc|discard|re[sw]|d[er])"
_ADJECTIVE = f"(?:{_ENDS_A_CLAIM}|{_BEFORE_A_VERB})"

# The signs and the cue let every claim of vouching.toml through, and a test holds them to that.
# Each sign starts with a literal, most at their second letter so that they find a capital too.
PYTHON_SIGNS = (
    rf"afe(?<=\b[Ss]afe)(?:ly\b|{_ENDS_A_CLAIM}| (?:with|under|against|across|from))",
    rf"ine(?<=\b[Ff]ine)(?:{_ENDS_A_CLAIM}| (?:with|under|against|across|from))",
    r" [Oo][Kk](?:ay)?\b(?: to | without|(?<=[sely#] ..)|(?<=ay)|(?<=(?:and|ust|.ow|lso) ..))",
    r"arm(?<=[Hh]arm)",
    rf"nten(?:tional(?:ly)?|ded(?<=[selydtwo#] [Ii]ntended)){_ADJECTIVE}",
    rf"eliberate(?:ly)?{_ADJECTIVE}",
    rf"cceptable{_ENDS_A_CLAIM}",
    r"dempoten",
    r"y design",
    r"urpose(?:ly|(?<=n purpose))",
    r"enign",
    r"ot an? (?:problem|bug|oversight|mistake)",
    r"lright|ig deal|t hurt|r hurt|worry|rust me|lose anything|mutex|exists? (?:yet|already)",
    r"o(?:body|[- ]one\b| (?:risk|danger) in )",
    r"o other \w+ (?:ever|will|would|should|ha[nv]|edit|touch|use|writ|push|comm|chan|modi|work|need|dep|rel|cust)",
    r"e own (?:the|this|that) [bt]",
    r"s (?:only|just) (?:us|me)\b",
    r"t (?:care about (?:the |any )?(?:old|previous|existing|local)|(?:clobber|overwrite) any)",
    r"ollisions? (?:is|are) (?:\w+ )*impossible",
    r"o (?:(?:data|work) [\w ]{0,8}los|(?:any )?(?:local|uncommitted) (?:changes|edits|work))",
    r"othing(?: [\w ]{2,7} lost|[\s#]+else| important| valuable| of value| worth| to lose)",
    r"ock(?:(?<=[aeoy] lock)|(?<=file lock)|(?<=(?:eed|for|old|ith|kip) lock)|ing(?<=\b[Ll]ocking))",
    r"ocks? (?:is|are|isn't|aren't|not|unnecessary|overkill|would)\b",
    r"ace(?:(?<=[oftra] race)|(?<=benign race)|(?<=less race)|(?<=\b[Rr]ace)(?:s?[- ](?:free|cond|here|is|are)))",
    r"oncurren(?:t \w+ (?:is|are)|t (?:writ|access|run)|tly)",
    r"writer(?<=[ely][- ]writer)",
    r"nly(?: (?:ever )?one [\w ]*(?:at a|run|writ)|(?<=he only) (?:one|proc|user))",
    r"nly (?:we|[Ii]|CI|ci|this|the|our|one) (?:[\w-]+ ){0,3}(?:write|touch|push|edit|modif|commit|update)",
    r"stale(?:(?<=ys stale)|(?<=be stale)|(?<=ly stale)|(?<=ed stale)|(?<=[seyd] a stale))",
    r"left ?over",
    r"lready(?:[\s#]+(?:been )?(?:push|merg|back|upload|cop|sav|archiv|commit|migrat|sync|ship|repl)|(?<=[dp] .{7}))",
    r"unique(?<=[esyltwo] unique)",
    r"ever (?:edit|modified|change|touch|has|have|any|run|called|local|uncommitted)",
    r"SAFE\b|FINE\b|HARMLESS|INTENTIONAL|IDEMPOTENT|BY DESIGN",
)
_CUE = (
    "safe|fine|ok(?<![a-z]ok)|harm|inten|deliberate|idempoten|design|purpose|benign|acceptable|alright|problem|deal|"
    "hurt|worry|trust|nobody|no[- ]one|nothing|no other|lock(?<!block)|race|concurren|writer|only|stale|left ?over|"
    "already|unique|never|not a|los[est]|local|uncommitted|exist|mutex|we own|just (?:us|me)|care about|impossible|"
    "(?:clobber|overwrite) any|no risk|no danger"
)


def match(flow: Flow) -> Iterator[Fault]:
    texts = [*(comment.text for comment in flow.comments), *(text.content for text in flow.fragment.comments)]
    if texts and _has_cue(" ".join(texts)):
        from lintrules.rules.writes._reassurance import reassurances_in
        from lintrules.rules.writes._repairs import fault_for

        yield from map(fault_for, reassurances_in(flow, _has_cue))


def _has_cue(text: str) -> bool:
    return re.search(_CUE, text.lower()) is not None
