"""Clocks, and Markdown tables."""

import time

BUDGET_SECONDS = 0.6
MOST_RUNS = 7
SLOW_SECONDS = 2
"""Beside this, what a first run spends on warming up does not show."""


def best(job):
    """The shortest time of several runs, and the job's answer. Only a slow job runs just once."""
    times = []
    while len(times) < MOST_RUNS and sum(times) < (BUDGET_SECONDS if times[1:] else SLOW_SECONDS):
        started = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - started)
    return min(times), answer


def warm_best(job):
    """`best`, after one run that pays for imports and compiled code."""
    job()
    return best(job)


def split_time(job, predict):
    """A job's seconds outside the model and inside it, and its result. ``job`` takes the model."""
    inside = []

    def timed(batch):
        started = time.perf_counter()
        answer = predict(batch)
        inside.append(time.perf_counter() - started)
        return answer

    started = time.perf_counter()
    result = job(timed)
    return time.perf_counter() - started - sum(inside), sum(inside), result


def model_share(job, predict):
    """The share of a job's time that is spent in the model. ``job`` takes the model."""
    own, inside, _ = best(lambda: split_time(job, predict))[1]
    return f"{inside / (own + inside):.0%}"


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    if seconds < 1e-4:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"


def ratio(peer, ours, goal):
    """The cells that compare two times. A ratio short of its goal says so."""
    times = peer / ours
    text = f"{times:.{0 if times >= 20 else 1}f}x"
    return {"Ratio": text if times >= goal else f"{text} (short)", "Goal": f"{goal}x"}


def print_table(rows):
    for at, row in enumerate(rows):
        if not at:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        print("|", " | ".join(map(str, row.values())), "|", flush=True)
