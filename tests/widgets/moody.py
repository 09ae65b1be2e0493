"""A model whose speed and health a test decides."""

import time


class Moody:
    """``failures`` counts calls that will raise; ``hangs``, those that wait for an interrupt."""

    def __init__(self, answer):
        self.answer = answer
        self.per_call = self.per_input = self.failures = self.hangs = 0
        self.sizes = []

    def __call__(self, batch):
        self.sizes.append(len(batch))
        if self.failures:
            self.failures -= 1
            raise OSError("the server is down")
        if self.hangs:
            self.hangs -= 1
            time.sleep(3)
        time.sleep(self.per_call + self.per_input * len(batch))
        return self.answer(batch)
