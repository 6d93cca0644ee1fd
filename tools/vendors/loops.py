"""Finds the instructions of a listing that lie in loops, from its control-flow graph."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    """What the graph needs of an assembly language. Each pattern is searched for in one line."""

    label: re.Pattern[str]
    # After such an instruction the next one does not run.
    no_fall_through: re.Pattern[str]
    matrix_instruction: re.Pattern[str]


@dataclass
class Block:
    matrix_instructions: int
    successors: set[int]


def basic_blocks(lines: list[str], syntax: Syntax) -> list[Block]:
    """A block starts at a label that is defined, and ends at one that is named."""
    pieces: list[list[str]] = [[]]
    places: dict[str, int] = {}
    for line in lines:
        label = syntax.label.search(line)
        if label and line.startswith(label[0] + ":"):
            places[label[0]] = len(pieces)
            pieces.append([])
            continue
        pieces[-1].append(line)
        if label or syntax.no_fall_through.search(line):
            pieces.append([])

    blocks = []
    for index, piece in enumerate(pieces):
        last = piece[-1] if piece else ""
        successors = {places[label] for label in syntax.label.findall(last) if label in places}
        if index + 1 < len(pieces) and not syntax.no_fall_through.search(last):
            successors.add(index + 1)
        count = sum(1 for line in piece if syntax.matrix_instruction.search(line))
        blocks.append(Block(count, successors))
    return blocks


def is_in_loop(blocks: list[Block], index: int) -> bool:
    reached: set[int] = set()
    frontier = set(blocks[index].successors)
    while frontier:
        reached |= frontier
        frontier = {after for block in frontier for after in blocks[block].successors} - reached
    return index in reached


def count_matrix_instructions(lines: list[str], syntax: Syntax) -> tuple[int, int]:
    """All of them, and those in loops."""
    blocks = basic_blocks(lines, syntax)
    counts = {i: b.matrix_instructions for i, b in enumerate(blocks) if b.matrix_instructions}
    return sum(counts.values()), sum(n for i, n in counts.items() if is_in_loop(blocks, i))
