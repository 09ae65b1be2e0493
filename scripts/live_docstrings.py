"""Give the reference the docstrings as `takes` completes them, with every keyword."""

import griffe


class LiveDocstrings(griffe.Extension):
    def on_function_instance(self, *, func, agent, **_):
        if any(each.callable_path.endswith(".takes") for each in func.decorators):
            func.docstring.value = griffe.dynamic_import(func.path).__doc__
