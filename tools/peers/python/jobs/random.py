from bench import Bench, Job


def prepare(bench: Bench, count: int) -> Job:
    y = bench.poison(count)
    return y.normal_, y
