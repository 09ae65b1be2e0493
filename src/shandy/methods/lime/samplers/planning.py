"""How LIME shares a budget among its rows, their samples, the probes and the background."""

from dataclasses import replace

from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.parameters import FEWEST_SAMPLES, NeighborhoodParameters
from shandy.methods.lime.samplers.background import CANDIDATES
from shandy.methods.lime.samplers.sampler import MOST_SAMPLES, Recipe
from shandy.models.budget import UNLIMITED
from shandy.models.padded import has_padding
from shandy.models.table_model import TableModel

FEWEST_PAIRS = 4
FEWEST_IN_BACKGROUND = 8
BACKGROUND_PARTS = 5
"""The background gets one in so many of the inputs that are to spare."""
PROBE_PARTS = 8
"""The probes of rare values get at most one in so many inputs, and as many to confirm them."""
FEWEST_PROBED = 512
"""With fewer inputs, the samples are too few to tell which probes stand out."""
AMPLE = 16_384
"""With so many inputs beyond the most samples, a budget changes nothing."""


def plan_samples(
    model: TableModel,
    parameters: NeighborhoodParameters,
    grouping: Grouping,
    n_rows: int = 1,
    *,
    are_shared: bool = False,
    each: int = 1,
) -> Recipe:
    """The recipe that the model's budget allows for so many rows. It refuses one that is too small.

    If the samples ``are_shared``, all rows pay for them once. ``each`` is what one of them costs.
    """
    shape = parameters.n_samples, parameters.keep_probability, parameters.spread
    recipe = Recipe(parameters.neighborhood, *shape, parameters.random_state, grouping)
    if not model.budget.is_set:
        return recipe
    # A row is predicted and its class is told, to choose the output. It also leads its samples.
    for_rows = n_rows * (1 + model.deciding_cost + (not are_shared)) + are_shared
    if recipe.neighborhood == "shapley":
        return _plan_paths(model, recipe, n_rows, for_rows)
    cost = each * (1 if are_shared else n_rows)
    allowance = (
        model.budget.afford(UNLIMITED, for_rows + cost * FEWEST_SAMPLES) - for_rows
    ) // cost
    return limited(recipe, allowance)


def limited(recipe: Recipe, allowance: int) -> Recipe:
    """The recipe for at most ``allowance`` inputs, some of which may go to probes."""
    if allowance >= (recipe.n_samples or MOST_SAMPLES) + AMPLE:
        return replace(recipe, allowance=UNLIMITED, most_probes=UNLIMITED)
    most_probes = allowance // PROBE_PARTS if allowance >= FEWEST_PROBED else 0
    return replace(recipe, allowance=allowance, most_probes=most_probes)


def _plan_paths(model: TableModel, recipe: Recipe, n_rows: int, for_rows: int) -> Recipe:
    is_fixed = recipe.grouping.is_fixed
    # Where features are fixed, the background is predicted again with each row's values in them.
    # Padding is fixed too, and each length has a background of its own.
    cost = 1 + n_rows * (2 if has_padding(model) else bool(is_fixed.any()))
    paths = n_rows * max(1, 2 * FEWEST_PAIRS * int((~is_fixed).sum()))
    least = for_rows + paths + cost * FEWEST_IN_BACKGROUND
    allowed = model.budget.afford(UNLIMITED, least)
    size = min(CANDIDATES, FEWEST_IN_BACKGROUND + (allowed - least) // (BACKGROUND_PARTS * cost))
    allowance = (allowed - for_rows - cost * min(size, model.data.train.n_rows)) // n_rows
    return replace(recipe, allowance=allowance, most_in_background=size)
