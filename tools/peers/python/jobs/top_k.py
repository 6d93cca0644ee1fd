from bench import OPERAND_A, Bench, Job


def prepare(bench: Bench, rows: int, columns: int, k: int) -> Job:
    x, values = bench.input(OPERAND_A, rows, columns), bench.poison(rows, k)
    indices = bench.torch.empty_like(values, dtype=bench.torch.int64)
    return lambda: bench.torch.topk(x, k, out=(values, indices)), values
