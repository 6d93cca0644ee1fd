from bench import OPERAND_A, OPERAND_B, OPERAND_C, Bench, Job


def prepare(bench: Bench, rows: int, columns: int) -> Job:
    x, y = bench.input(OPERAND_A, rows, columns), bench.poison(0)
    weight, bias = bench.input(OPERAND_B, columns), bench.input(OPERAND_C, columns)
    # It takes no output tensor, so y is pointed at each result.
    return lambda: y.set_(bench.torch.layer_norm(x, [columns], weight, bias)), y
