"""What is known of a hazard, in the terms that the level table is written in."""

from lintrules.ir.enums import Enum, auto
from lintrules.ir.graph import Placed
from lintrules.tuples import NamedTuple


class Likelihood(Enum):
    """What has to happen for the hazard to bite. It comes from a table's row or from the code's structure."""

    CERTAIN = auto()  # nothing: ordinary input does it
    EMPTY = auto()  # a search or a query finds nothing, and the code shows no sign of expecting that
    CHECK = auto()  # a test, lint or scan finds a fault, which is what it is for
    TOLERATED = auto()  # the same, where the author has set the failure aside, in syntax or in the words of a warning
    WORK = auto()  # an install, build, dump, download or project script fails
    QUERY = auto()  # a service does not answer, a revision is absent, or a report is missing
    PARTIAL = auto()  # there is more than a cap that nobody chose lets through
    SELDOM = auto()  # the same, of a list that mostly stays small
    UNSEEN = auto()  # files that are not in sight hold another common spelling
    CHOSEN = auto()  # there is more than a limit that the author chose
    HISTORY = auto()  # what is looked for in a newest-first history, or in a thread, is beyond its first page
    WINDOW = auto()  # there is more than the part that is meant: the latest, a sample, or what a caller asks for
    DEFAULTED = auto()  # there is more than a callee's default limit, which the call leaves as it is
    OFFSET = auto()  # there is more than the page at the offset that a caller asks for
    PRESUMED = auto()  # what is taken on trust from a name, a comment or a search of the source is not so
    CRAFTED = auto()  # the input is large or odd, as whoever supplies it can arrange
    PROBE = auto()  # a query fails whose errors the author hid, expecting some
    SCRIPT = auto()  # a script of the project's fails to give an answer, which it has no fallback for
    ROUTINE = auto()  # work fails among commands whose statuses all go unread
    INSTALLER = auto()  # the download of a script that is run at once fails
    UNREADABLE = auto()  # a file is there but cannot be read or parsed
    BOOKKEEPING = auto()  # the same, of what a program notes about its own running
    CAUGHT = auto()  # as QUERY, where a `try` is there for that failure
    FORESEEN = auto()  # a call of which nothing is known fails, as the `try` around it expects
    ONE_OF_MANY = auto()  # the read of one item fails, and it is taken to be absent
    PLACEHOLDER = auto()  # a query fails, and the word that stands in for its answer is never tested for
    LOCAL = auto()  # a command fails that asks only this machine, or the input is unusual
    UNKNOWN = auto()  # a program fails, or a source has a trait, that is only guessed


class SinkKind(Enum):
    """Where a wrong result is trusted, from the gravest down."""

    DESTROYS = auto()  # something is deleted or overwritten because of it
    GATE_PASSES = auto()  # a test that would have failed the run passes
    VERDICT = auto()  # a passing verdict is returned or recorded as data, where a failing one was due
    SHIPS = auto()  # the bad product is deployed, pushed or uploaded
    SKIPS_CHECK = auto()  # a check or a backup is left out, or gets less than it should
    ENDS_WAIT = auto()  # a loop that waits for something, or fetches pages, stops
    SKIPS_RETRY = auto()  # a loop that was to try the work again stops
    DUPLICATES = auto()  # what seems absent is made a second time
    ALL_CLEAR = auto()  # because of it the code says that all is well, or holds back a warning
    ANNOUNCED = auto()  # success is announced after it, whatever happened
    TOTAL = auto()  # a number is called the total, or a list all of them
    ANSWERS = auto()  # a number is returned, printed bare or handed to a program as the answer
    SUCCEEDS = auto()  # the status that decides the run is 0
    BUILDS_ON = auto()  # later work goes ahead
    DEPLOYS = auto()  # a deployment starts because of it
    COUNTED = auto()  # a number is reported in a sentence
    STORED = auto()  # it is left in a file or an object
    SWEEPS = auto()  # a loop that changes each item misses some
    FALSE_ALARM = auto()  # the run fails though it should pass
    ACTS = auto()  # something else is changed because of it
    SAYS_NONE = auto()  # the code says that there is nothing
    SKIPS_WORK = auto()  # other work is left out
    DECIDES = auto()  # it picks a branch, with none of the above in it
    USED = auto()  # a program or a call is given it
    ESCAPES = auto()  # it leaves for callers that are out of sight
    PRINTED = auto()
    RUNS_ON = auto()  # nothing stops


class Handling(Enum):
    NONE = auto()
    WARNS = auto()  # the code says that something is wrong, and goes on
    MAY_STOP = auto()  # a program is given the result, and the run fails if that refuses it
    STOPS = auto()  # the run fails, tries again, tests the result, or hands the failure on


class Handler(NamedTuple):
    handling: Handling
    place: Placed


class Intent(Enum):
    NONE = auto()
    HINTED = auto()  # words on this statement excuse it
    DECLARED = auto()  # syntax says that a failure here is not to count


class Setting(Enum):
    LIVE = auto()
    TEST = auto()  # a test, which mostly knows what it has set up
    UNCALLED = auto()  # a function of a program that nothing calls
    FOREIGN = auto()  # vendored or generated code, or an example in a document


class Evidence(NamedTuple):
    likelihood: Likelihood
    sink: SinkKind
    handling: Handling = Handling.NONE
    intent: Intent = Intent.NONE
    setting: Setting = Setting.LIVE
    dominated: bool = False
    """The same source or revision has already succeeded on every way here."""
    incidental: bool = False
    """The test that a failed query misleads is a precaution in a program that does other work, and no check."""
    guessed: bool = False
    """Something on the way is assumed, or a budget ran out."""
    repeated: bool = False
    """An earlier finding marks this place, and its repair mends both."""
