#include <algorithm>
#include <array>
#include <bit>
#include <unordered_set>

#include "spirv/analysis.hpp"
#include "spirv/graph.hpp"

namespace weft::spirv {
namespace {

constexpr std::size_t no_loop = ~std::size_t{0};

Graph block_successors(const Function& function) {
  std::unordered_map<Id, std::size_t> index_of;
  for (const Block& block : function.blocks) {
    if (!index_of.emplace(block.label, index_of.size()).second) {
      fail("the label %{} is defined twice", block.label);
    }
  }
  Graph graph;
  for (const Block& block : function.blocks) {
    std::vector<std::size_t>& successors = graph.emplace_back();
    const Instruction& branch = block.code.back();
    // Every terminator but OpBranch starts with a value, if with anything.
    for (std::size_t index = branch.op == OpBranch ? 0 : 1; index < branch.size(); ++index) {
      if (!branch.operands[index].is_id) continue;
      const auto target = index_of.find(branch[index]);
      if (target == index_of.end()) fail("a branch leads to %{}, which is no block", branch[index]);
      successors.push_back(target->second);
    }
    // Searching the later blocks first keeps the compiler's order where that is sound.
    std::ranges::sort(successors, std::greater{});
    successors.erase(std::unique(successors.begin(), successors.end()), successors.end());
  }
  return graph;
}

struct Loops {
  std::vector<bool> is_header;
  // The header of the innermost loop round each block, not counting the block's own.
  std::vector<std::size_t> parent;
};

// Inner loops first, each found by walking back from its latches. An irreducible loop comes out
// with side entrances, which do no harm: the layout only decides how the text reads.
Loops find_loops(const Graph& successors, const std::vector<std::size_t>& order) {
  const std::size_t count = successors.size();
  std::vector<std::size_t> rank(count);
  Graph predecessors(count);
  for (std::size_t index = 0; index < order.size(); ++index) {
    rank[order[index]] = index;
    for (const std::size_t to : successors[order[index]]) predecessors[to].push_back(order[index]);
  }
  Loops loops{std::vector<bool>(count), std::vector(count, no_loop)};
  DisjointSets collapsed{count};
  for (std::size_t index = order.size(); index-- > 0;) {
    const std::size_t header = order[index];
    std::vector<std::size_t> pending = predecessors[header];
    while (!pending.empty()) {
      const std::size_t block = collapsed.root(pending.back());
      pending.pop_back();
      if (rank[block] < index) continue;
      loops.is_header[header] = true;
      if (block == header) continue;
      loops.parent[block] = header;
      collapsed.merge(block, header);
      pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
  return loops;
}

std::optional<std::uint32_t> unroll_hint(const Instruction& hint) {
  using Mask = spv::LoopControlMask;
  const std::size_t at = hint.op == OpLoopMerge ? 2 : 0;
  const std::uint32_t mask = hint[at];
  const auto has = [&](Mask bit) { return (mask & static_cast<std::uint32_t>(bit)) != 0; };
  if (has(Mask::DontUnroll)) return 1;
  // Each bit from DependencyLength up has an operand.
  const auto operands_before = static_cast<std::size_t>(std::popcount(mask & 0xf8));
  if (has(Mask::PartialCount)) return std::min(hint[at + 1 + operands_before], 1024U);
  return has(Mask::Unroll) ? std::optional{0U} : std::nullopt;
}

// llvm-spirv leaves a loop's hint in its header or its latch, and meaningless copies in its exits.
void move_hints_to_headers(Function& function, const Loops& loops) {
  for (std::size_t index = 0; index < function.blocks.size(); ++index) {
    const std::size_t header = loops.is_header[index] ? index : loops.parent[index];
    std::erase_if(function.blocks[index].code, [&](const Instruction& hint) {
      if (hint.op != OpLoopMerge && hint.op != OpLoopControlINTEL) return false;
      const bool is_stray = header == no_loop || (hint.op == OpLoopMerge && hint[0] == hint[1]);
      if (!is_stray) function.blocks[header].unroll = unroll_hint(hint);
      return true;
    });
  }
}

// LLVM lists a predecessor once for each of its edges, and unreachable ones too.
void tidy_phi(Instruction& phi, const std::unordered_set<Id>& unreachable) {
  std::unordered_set<Id> listed;
  std::vector<Operand> kept;
  for (std::size_t index = 0; index < phi.size(); index += 2) {
    if (unreachable.contains(phi[index + 1]) || !listed.insert(phi[index + 1]).second) continue;
    kept.insert(kept.end(), {phi.operands[index], phi.operands[index + 1]});
  }
  phi.operands = std::move(kept);
}

}  // namespace

void hoist_variables(Function& function) {
  if (function.blocks.empty()) return;
  std::vector<Instruction> variables;
  for (Block& block : function.blocks) {
    std::erase_if(block.code, [&](const Instruction& instruction) {
      const bool moves = instruction.op == OpVariable &&
                         (instruction.size() == 1 || &block == &function.blocks.front());
      if (moves) variables.push_back(instruction);
      return moves;
    });
  }
  std::vector<Instruction>& entry = function.blocks.front().code;
  entry.insert(entry.begin(), variables.begin(), variables.end());
}

void order_blocks(Function& function) {
  if (function.blocks.empty()) return;
  const Graph successors = block_successors(function);
  std::vector<std::size_t> order = postorder(successors, std::array{std::size_t{0}});
  std::ranges::reverse(order);
  const Loops loops = find_loops(successors, order);
  move_hints_to_headers(function, loops);

  // Each loop takes a run of places where its header stood, and deals them out to its blocks.
  std::vector<std::size_t> extent(successors.size(), 1);
  for (std::size_t index = order.size(); index-- > 0;) {
    const std::size_t block = order[index];
    if (loops.parent[block] != no_loop) extent[loops.parent[block]] += extent[block];
  }
  std::unordered_set<Id> unreachable;
  for (const Block& block : function.blocks) unreachable.insert(block.label);
  std::vector<Block> ordered(order.size());
  std::vector<std::size_t> next_place_in(successors.size());
  std::size_t next_outer_place = 0;
  for (const std::size_t block : order) {
    const std::size_t parent = loops.parent[block];
    std::size_t& next = parent == no_loop ? next_outer_place : next_place_in[parent];
    const std::size_t place = std::exchange(next, next + extent[block]);
    next_place_in[block] = place + 1;
    ordered[place] = std::move(function.blocks[block]);
    ordered[place].loop_blocks = loops.is_header[block] ? extent[block] : 0;
    unreachable.erase(ordered[place].label);
  }
  function.blocks = std::move(ordered);

  for_each_instruction(function, [&](Instruction& instruction) {
    if (instruction.op == OpPhi) tidy_phi(instruction, unreachable);
  });
  hoist_variables(function);
}

std::vector<std::size_t> callees_first(const Module& module) {
  std::unordered_map<Id, std::size_t> index_of;
  for (std::size_t index = 0; index < module.functions.size(); ++index) {
    index_of[module.functions[index].id()] = index;
  }
  const auto find = [&](Id function) {
    const auto found = index_of.find(function);
    if (found == index_of.end()) fail("the module is truncated, or %{} is no function", function);
    return found->second;
  };
  Graph callees;
  for (const Function& function : module.functions) {
    callees.emplace_back();
    for_each_instruction(function, [&](const Instruction& call) {
      if (call.op == OpFunctionCall) callees.back().push_back(find(call[0]));
    });
  }
  std::vector<std::size_t> roots;
  roots.reserve(module.entry_points.size());
  for (const EntryPoint& entry : module.entry_points) roots.push_back(find(entry.function));

  std::vector<std::size_t> order = postorder(callees, roots);
  std::vector<bool> done(callees.size());
  for (const std::size_t caller : order) {
    const Function& function = module.functions[caller];
    for_each_instruction(function, [&](const Instruction& call) {
      if (call.op != OpFunctionCall || done[find(call[0])]) return;
      at_instruction(module, call, function.id(), [] { fail("OpenCL allows no recursion"); });
    });
    done[caller] = true;
  }
  return order;
}

}  // namespace weft::spirv
