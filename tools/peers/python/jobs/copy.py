from bench import OPERAND_A, Bench, Job


def prepare(bench: Bench, count: int) -> Job:
    a, c = bench.input(OPERAND_A, count), bench.poison(count)
    return lambda: c.copy_(a), c
