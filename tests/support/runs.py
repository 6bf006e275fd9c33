"""Traces a CI file, and asks its graph what the run would do."""

from support.hosts import extract

from lintrules.analysis.supposition import Supposition
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act
from lintrules.knowledge.tables import Knowledge
from lintrules.link.entries import entry_points
from lintrules.project import Project, Tree


class Run:
    """The first of `files`. A command is named by the start of its words."""

    def __init__(self, root, files):
        self.extraction = extract(root, files)
        self.project = Project(Tree(str(root), lambda _: list(files)))
        self.flow, *self.others = entry_points(self.extraction, self.project, Knowledge(), None)
        assert self.flow.fragment.language == "plan"
        self.now = Supposition({})

    def command(self, words):
        (found,) = (one for one in self.flow.commands if f"{' '.join(one.argv)} ".startswith(f"{words} "))
        return found

    def suppose(self, failing=None, printing=None):
        """That the command `failing` fails with no output, and that each in `printing` prints its text."""
        given = {self.command(words).reply: text for words, text in (printing or {}).items()}
        if failing:
            given |= {self.command(failing).ok: Failed(1), self.command(failing).reply: ""}
        self.now = Supposition(given)
        return self

    @property
    def fails(self):
        return any(self.now.breaks(effect) for effect in self.at_root(Act.ASSERT, "job"))

    def runs(self, words):
        return self.now.runs(self.command(words).region)

    def arguments(self, words):
        return [self.now.value(word) for word in self.command(words).arguments[len(words.split()) :]]

    def at_root(self, act, name):
        return [effect for effect in self.flow.effects[act] if effect.name == name and effect.region is self.flow.root]

    @property
    def exported(self):
        return [self.now.value(effect.value) for effect in self.at_root(Act.STORE, "output")]
