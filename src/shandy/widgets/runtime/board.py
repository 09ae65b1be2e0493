"""A widget's settings, and the jobs that keep its views in step with them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic

from shandy.core.parameters import Parameters, Spec
from shandy.core.steps import Progress, Steps
from shandy.models.model import Model
from shandy.models.parameters import TableParameters
from shandy.widgets.runtime.job import Job, W
from shandy.widgets.runtime.models import CHOICE, M, ModelChoice, Models, Scales
from shandy.widgets.runtime.settings import COMMON, Key, P, Settings, as_key, keys_by_name
from shandy.widgets.runtime.spending import shares
from shandy.widgets.runtime.view import Part, Specs, View, controls_of, views_of


class Board(Generic[M]):
    """It knows nothing of time, the browser or failure, so an export can run one of its own."""

    def __init__(
        self,
        models: Models[M],
        parts: Sequence[Part],
        values: Mapping[str, Any],
        limit: Callable[[str, M], M] | None = None,
    ) -> None:
        """``limit`` gives the model with what a slot's view may spend; by default its share."""
        self.models, self.parts, self.controls = models, parts, controls_of(parts)
        specs: dict[str, Spec] = {
            each.keys[name]: spec
            for each in self.controls
            for name, spec in each.kind.specs().items()
        }
        self.settings = Settings.defaults(specs).replace(values)
        self.seen = self.settings
        """While a click is taken: the settings that the clicked view answers."""
        self.named: Container[object] = ()
        """The keys in the latest change, even those that were given the value that they had."""
        self.jobs: dict[str, Job[Any]] = {}
        for kind in views_of(parts):
            self.jobs[kind.slot] = self._job(kind)
        self.shares = shares([slot for slot, job in self.jobs.items() if not job.kind.switch])
        self._limit = limit or (lambda slot, model: model.with_share(self.shares.get(slot, 1)))
        self._resets: dict[object, set[str]] = defaultdict(set)
        for each in self.controls:
            for cause, keys in each.resets.items():
                self._resets[cause] |= specs.keys() & set(keys)

    @property
    def model(self) -> M:
        """On the chosen scale and rows."""
        return self.models.get(self.read(TableParameters), self.read(ModelChoice).model_name)

    def read(self, kind: type[P]) -> P:
        return self.settings.read(kind)

    def has(self, kind: type[Parameters]) -> bool:
        return any(issubclass(each.kind, kind) for each in self.controls)

    def job(self, kind: type[W]) -> Job[W] | None:
        return self.jobs.get(kind.slot)

    def view(self, kind: type[W]) -> W | None:
        """The last that was finished, which may answer older settings."""
        job = self.job(kind)
        return job.view if job else None

    def with_resets(self, keys: Iterable[str]) -> set[str]:
        return {each for key in keys for each in (key, *self._resets.get(key, ()))}

    def change(self, changes: Mapping[Any, Any], *, resets: bool = True) -> None:
        """All or nothing."""
        before, self.named = self.settings, set(changes)
        try:
            self.settings = before.replace(changes)
            stale = self.with_resets(self.settings.changed_since(before) if resets else ())
            defaults = {key: before.specs[key].default for key in stale - changes.keys()}
            self.settings = self.settings.replace(defaults)
            changed = self.settings.changed_since(before)
            self.settle(changed)
        except BaseException:
            self.settings = before
            raise
        self.models.must_check |= any(changed.intersection(each.inputs) for each in self.controls)
        for job in self.jobs.values():
            job.follow(self.settings)

    def begin_request(self) -> None:
        """Each open tab is a request of its own, and the other rows are beside each."""
        budget = self.read(TableParameters).budget
        tabs = [job for job in self.jobs.values() if job.kind.switch is not None]
        count = 1 + sum(job.is_pending(self.settings) for job in tabs)
        sides = 1 + self.read(ModelChoice).train_and_test
        self.models.begin_request(budget and budget * count * sides)

    def settle(self, changed: Container[str]) -> None:
        for each in self.controls:
            plain = each.settle(self, lambda *keys: any(as_key(key) in changed for key in keys))
            self.settings = self.settings.replace({as_key(key): plain[key] for key in plain})

    def due(self, *, background: bool) -> list[Job[Any]]:
        jobs = (job for job in self.jobs.values() if job.is_background == background)
        return [job for job in jobs if job.is_due(self.settings)]

    def deciding(self) -> list[Job[Any]]:
        """The jobs that are about to change settings. They take turns."""
        return [job for job in self.due(background=False) if job.kind.decides]

    def first_for(self, job: Job[Any]) -> Job[Any]:
        """This job, or the one that it waits for."""
        for other in self.deciding():
            if job.keys.intersection(other.kind.decides):
                return other
        waiting = (other for other in job.after if not other.is_done(self.settings))
        return next(map(self.first_for, waiting), job)

    def step(self, job: Job[Any]) -> None:
        self.models.check()
        job.step(self.settings)
        if job.kind.decides and job.view and job.is_done(self.settings):
            self.change(dict(zip(job.kind.decides, job.view.result, strict=True)), resets=False)

    def finishing(self, *jobs: Job[Any] | None) -> Steps[None]:
        """Only these jobs, where they are wanted, and those that they wait for."""
        for job in jobs:
            while job and job.is_pending(self.settings):
                self.step(first := self.first_for(job))
                yield Progress(first.progress)

    def _job(self, kind: type[W]) -> Job[W]:
        sources = kind.sources()
        keys, after = [*map(as_key, kind.decides)], []
        for source in sources.values():
            if isinstance(source, Key):
                keys.append(source)
            elif issubclass(source, View):
                after.append(self.jobs[source.slot])
            elif issubclass(source, Parameters):
                keys += keys_by_name(source).values()
            elif issubclass(source, Model | Scales):
                keys += map(as_key, (COMMON.response_method, COMMON.use_test, COMMON.threshold))
                keys += map(as_key, (COMMON.budget, CHOICE.model_name))
            elif source is not Specs:
                raise TypeError(f"{kind.__name__} cannot be given a {source.__name__}.")

        def build() -> W:
            known = self.settings.specs
            given = (
                (name, source)
                for name, source in sources.items()
                if source in known or not isinstance(source, Key)
            )
            return kind(**{name: self._input(source, kind.slot) for name, source in given})

        # How the model is called changes no answer.
        return Job(kind, build, set(keys).difference([COMMON.batch_size, COMMON.n_jobs]), after)

    def _input(self, source: Key | type, slot: str) -> object:
        if isinstance(source, Key):
            return self.settings[source]
        if issubclass(source, View):
            return self.view(source)
        if issubclass(source, Parameters):
            return self.read(source)
        if source is Scales:
            name, limit = self.read(ModelChoice).model_name, partial(self._limit, slot)
            return Scales(self.models, self.read(TableParameters), name, limit)
        return Specs(self.settings.specs) if source is Specs else self._limit(slot, self.model)
