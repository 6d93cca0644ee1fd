from bench import OPERAND_A, OPERAND_B, Bench, Job


def prepare(bench: Bench, count: int) -> Job:
    a, b = bench.input(OPERAND_A, count), bench.input(OPERAND_B, count)
    c = bench.poison(count)
    return lambda: bench.torch.add(a, b, out=c), c
