"""A table subject with the true outcomes of its rows."""

from typing import Any

from shandy.core.errors import ShandyError
from shandy.data.table.table import Table
from shandy.data.table.targets import open_targets
from shandy.models.parameters import ModelParameters, TableOptions
from shandy.models.subject import TableSubject


class LabelledSubject(TableSubject):
    def __init__(
        self, model: Any, X: Any, y: Any, options: TableOptions, batch_size: int | None
    ) -> None:
        super().__init__(model, X, options)
        self._train_targets = None if y is None else open_targets(y, self.train, "y", "X")
        self._test_targets = None
        if options.y_test is not None:
            if self.test is None:
                raise ShandyError("y_test needs its rows; pass X_test too.")
            self._test_targets = open_targets(options.y_test, self.test, "y_test", "X_test")
        self._name_outputs(batch_size)

    def targets(self, table: Table) -> Table | None:
        return self._train_targets if table is self.train else self._test_targets

    def _name_outputs(self, batch_size: int | None) -> None:
        """A regressor's outputs take the names of their targets."""
        targets = self._train_targets or self._test_targets
        if targets is None or not all(isinstance(name, str) for name in targets.names):
            return
        outputs = self.runner(ModelParameters(batch_size=batch_size)).outputs
        if outputs.response == "prediction" and outputs.labels == tuple(range(len(targets.names))):
            self.output_names = targets.names
            self.forget()
