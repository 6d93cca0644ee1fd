from bench import OPERAND_A, Bench, Job


def prepare(bench: Bench, rows: int, columns: int) -> Job:
    x, y = bench.input(OPERAND_A, rows, columns), bench.poison(rows, columns)
    return lambda: bench.torch.softmax(x, 1, out=y), y
