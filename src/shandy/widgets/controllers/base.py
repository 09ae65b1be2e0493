"""What a controller is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import Parameters
from shandy.core.steps import Steps
from shandy.data.table.table import Table
from shandy.models.outputs import Outputs
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of

if TYPE_CHECKING:
    from shandy.widgets.runtime.session import Session

P = TypeVar("P", bound=Parameters)
T = TypeVar("T")
Changes = dict[str, Any]

TABLE_KEYS = keys_of("", TableParameters)
POINT_KEYS = ("row", "edits")


@dataclass(frozen=True)
class Translation:
    """Between a setting's value in Python and its form in the browser."""

    to_browser: Callable[[Any], Any]
    from_browser: Callable[[Any], Any]


def pick(items: Sequence[T], position: Any) -> T:
    """The item that the browser names by its position."""
    if not isinstance(position, Integral) or not 0 <= int(position) < len(items):
        raise ShandyError(f"{shorten(repr(position))} is not one of the choices; choose again.")
    return items[int(position)]


def at_once(build: Callable[[], T]) -> Callable[[], Steps[T]]:
    """Work that needs no model, as a job's steps."""

    def steps() -> Steps[T]:
        yield from ()
        return build()

    return steps


class Controller(Generic[P]):
    """Declares the parameters of one view, its jobs, and what its controls do."""

    prefix: ClassVar[str]
    kind: type[P]
    is_public: ClassVar[bool] = True
    """Whether its parameters are keywords and traits, and not only the state of a view."""
    resets: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a setting, those that go back to their defaults when it changes."""

    def __init__(self, session: "Session[Any]") -> None:
        self.session = session

    def jobs(self) -> list[Job]:
        return []

    def settle(self, changed: set[str]) -> Changes:
        """Refuse settings that do not fit the data, and give others their plain form."""
        return {}

    def translations(self) -> Mapping[str, Translation]:
        return {}

    def actions(self) -> Mapping[str, Callable[[Any], Changes]]:
        """The ways in which the browser can change the row's edits."""
        return {}

    def keep_draft(self) -> Changes:
        """Settings that the draft on show answers in full, for when the user stops the work."""
        return {}

    @property
    def parameters(self) -> P:
        return self.session.settings.parameters(self.prefix, self.kind)

    @property
    def outputs(self) -> Outputs:
        outputs: Outputs = self.session.model.outputs
        return outputs


class TableController(Controller[P]):
    session: "Session[TableModel]"

    @property
    def table(self) -> Table:
        return self.session.model.table

    @property
    def targets(self) -> Table | None:
        return self.session.model.targets

    @property
    def model(self) -> TableModel:
        return self.session.model

    @property
    def output(self) -> int:
        return self.outputs.find(self.session.settings["output"])

    @property
    def _shared(self) -> TableParameters:
        return self.session.settings.parameters("", TableParameters)

    def position(self, name: Any) -> int:
        return self.table.feature(name).position

    def feature_names(self) -> Translation:
        """For None, a feature or a pair; the browser knows features by position."""

        def to_browser(name: Any) -> Any:
            positions = [] if name is None else [each.position for each in self.table.pick(name)]
            return positions if len(positions) > 1 else next(iter(positions), None)

        def from_browser(position: Any) -> Any:
            if isinstance(position, list):
                return tuple(pick(self.table.names, each) for each in position)
            return None if position is None else pick(self.table.names, position)

        return Translation(to_browser, from_browser)
