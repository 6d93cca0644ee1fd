from bench import OPERAND_A, OPERAND_B, Bench, Job


def prepare(bench: Bench, m: int, n: int, k: int) -> Job:
    a, b = bench.input(OPERAND_A, m, k), bench.input(OPERAND_B, k, n)
    c = bench.poison(m, n)
    return lambda: bench.torch.mm(a, b, out=c), c
