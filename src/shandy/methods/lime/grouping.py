"""What gets a bar: a feature, or a group of features that are kept or redrawn together."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError, shorten
from shandy.core.rules import one_or_many
from shandy.core.steps import Steps, part
from shandy.data.labels import feature_title, has_step
from shandy.data.table.relatedness import STRONG, relation_strengths
from shandy.data.table.schema import Declared, declared_groups
from shandy.data.table.sequences.table import SequenceTable
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Label
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.windows import variable_groups, window_groups

Groups: TypeAlias = tuple[tuple[Hashable, tuple[int, ...]], ...]
"""Each group's name, and the positions of its features."""

MOST_COMPARED = 500
MOST_IN_LABEL = 3


@dataclass(frozen=True, eq=False)
class Grouping:
    """The bars of a table, in the order of its columns."""

    names: list[Hashable]
    owners: Ints
    """For each feature, its bar."""
    leaders: Ints
    """For each bar, its feature, or the first of its group."""
    groups: dict[int, Ints]
    """The features of each bar that has several."""
    is_fixed: Bools
    """For each bar, whether every sample keeps the row's values."""

    def any(self, by_feature: Bools) -> Bools:
        """For each bar, whether any of its features is marked, along the last axis."""
        by_bar = by_feature[..., self.leaders]
        for bar, members in self.groups.items():
            by_bar[..., bar] = by_feature[..., members].any(axis=-1)
        return by_bar

    def in_order(self, features: Ints) -> Ints:
        """The bars, in the order of their leaders among ``features``."""
        bars = self.owners[features]
        return np.asarray(bars[self.leaders[bars] == features])

    def members(self, table: Table) -> dict[Hashable, tuple[Hashable, ...]]:
        """The groups, by names."""
        return {
            self.names[bar]: tuple(table.names[at] for at in members)
            for bar, members in self.groups.items()
        }

    def label(self, table: Table, point: Floats, bar: int, *, varies: bool = True) -> Label:
        """The bar's name with the point's values, and the cause if it never ``varies``."""
        features = [table.features[at] for at in self.groups.get(bar, self.leaders[bar, None])]
        values = [each.label(point[each.position]) for each in features[:MOST_IN_LABEL]]
        text = ", ".join(values + ["…"] * (len(features) > MOST_IN_LABEL))
        if len(features) > 2 and has_step(features[0].name):  # where the series runs
            text = f"{values[0]} … {features[-1].label(point[features[-1].position])}"
        cause = "" if varies else self.why_unvaried(table, bar)
        return Label(feature_title(self.names[bar], table.noun), f" = {text}{cause}")

    def why_unvaried(self, table: Table, bar: int) -> str:
        if self.is_fixed[bar]:
            return " (fixed)"
        return " (constant)" if table.features[self.leaders[bar]].is_constant else " (not varied)"


def find_grouping(table: Table, parameters: NeighborhoodParameters) -> Steps[Grouping]:
    """From ``feature_groups`` and ``fixed_features``. Equal requests get the same object."""
    declared = declared_groups(parameters.feature_groups) or {}
    joined = variable_groups(table, declared) if isinstance(table, SequenceTable) else {}
    if isinstance(parameters.feature_groups, str):
        groups = yield from part(_related_groups(table), 0, 0)
    else:
        groups = _named_groups(table, {key: declared[key] for key in declared if key not in joined})
    by_group = dict(groups)
    if isinstance(table, SequenceTable):
        taken = {at for members in by_group.values() for at in members}
        groups += window_groups(table, parameters.window, joined, taken)
        for name, variables in joined.items():
            by_group[name] = tuple(at for each in variables for at in table.schema.series[each])
    names = parameters.fixed_features
    is_one = isinstance(names, tuple) and table.schema.is_name(names)
    fixed = {
        position
        for name in (() if names is None else (names,) if is_one else one_or_many(names))
        for position in (isinstance(name, Hashable) and by_group.get(name))
        or table.schema.find_all(name)
    }
    if parameters.neighborhood == "nearest":  # real rows hold together as they are
        fixed.update(*(members for _, members in groups if fixed & set(members)))
        groups = ()
    return _grouping(table, groups, frozenset(fixed))


@cached
def _grouping(table: Table, groups: Groups, fixed: frozenset[int]) -> Grouping:
    names, heads = list(table.names), np.arange(len(table.names))
    for name, members in groups:
        names[members[0]], heads[list(members)] = name, members[0]
    leaders, owners = np.unique(heads, return_inverse=True)
    return Grouping(
        names=[names[at] for at in leaders.tolist()],
        owners=owners,
        leaders=leaders,
        groups={int(owners[members[0]]): np.array(members) for _, members in groups},
        is_fixed=np.isin(np.arange(len(leaders)), owners[list(fixed)]),
    )


def _named_groups(table: Table, declared: Declared) -> Groups:
    groups, taken = [], set[int]()
    for name, columns in declared.items():
        # Dummy columns all stand for their one feature.
        members = tuple(dict.fromkeys(at for each in columns for at in table.schema.find_all(each)))
        if taken & set(members):
            raise ShandyError(f"The group {name!r} needs columns that no other group has.")
        if name in table.names and table.schema.find(name) not in members:
            raise ShandyError(f"The group {name!r} has the name of another column; rename it.")
        taken.update(members)
        if len(members) > 1 or name not in table.names:
            groups.append((name, members))
    return tuple(groups)


@cached
def _related_groups(table: Table) -> Steps[Groups]:
    """Every two features of a group are strongly related, or a chain could join the whole table."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count = len(table.features)
    if count > MOST_COMPARED:
        raise ShandyError(
            f"feature_groups='auto' compares at most {MOST_COMPARED} features, not {count:,}; "
            "name the groups instead."
        )
    if count == 1:
        return ()
    # By name, so that the order of the columns does not matter.
    features = sorted(table.features, key=lambda each: each.title)
    order = np.array([each.position for each in features])
    strengths = np.zeros((count, count))
    for line, feature in zip(strengths, features, strict=True):
        line[:] = yield from relation_strengths(table, feature)
    distances = 1 - strengths[:, order][np.triu_indices(count, 1)].clip(0, 1)
    least = np.clip(3 / np.sqrt(table.total), STRONG, 0.95)  # few rows are related by chance
    clusters = fcluster(linkage(distances, "complete"), 1 - least, "distance")
    groups = []
    for cluster in np.flatnonzero(np.bincount(clusters) > 1):
        members = tuple(order[clusters == cluster].tolist())
        titles = [shorten(table.features[at].title) for at in members]
        if len(titles) > MOST_IN_LABEL:
            titles[1:] = [f"{len(titles) - 1} related"]
        name = " & ".join(titles)
        groups.append((f"{name} (group)" if name in table.names else name, members))
    return tuple(groups)
