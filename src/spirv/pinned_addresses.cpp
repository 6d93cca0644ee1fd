#include <algorithm>
#include <unordered_set>

#include "spirv/passes.hpp"

namespace weft::spirv {
namespace {

// Fewer than this are cheap enough to keep.
constexpr std::size_t min_hoisted_addresses = 8;

bool is_memory_access(const Instruction& instruction) {
  return instruction.op == OpLoad || instruction.op == OpStore;
}

class AddressPinner {
 public:
  AddressPinner(Module& module, Function& function) : module_{module}, function_{function} {}

  void run() {
    // How many barriers come before each block.
    std::vector<std::size_t> barriers{0};
    for (const Block& block : function_.blocks) {
      barriers.push_back(barriers.back() + static_cast<std::size_t>(std::ranges::count(
                                               block.code, OpControlBarrier, &Instruction::op)));
    }
    if (barriers.back() == 0) return;
    for (const Instruction& parameter : function_.parameters)
      types_[parameter.result] = parameter.type;

    std::vector<std::size_t> loops;  // The headers of those round the block that hold a barrier.
    const auto end_of = [&](std::size_t header) {
      return header + function_.blocks[header].loop_blocks;
    };
    for (std::size_t index = 0; index < function_.blocks.size(); ++index) {
      while (!loops.empty() && end_of(loops.back()) <= index) loops.pop_back();
      if (barriers[end_of(index)] > barriers[index]) loops.push_back(index);
      Block& block = function_.blocks[index];
      for (const Instruction& value : block.code) {
        if (value.op != OpVariable) types_[value.result] = value.type;
        if (is_access_chain(value.op)) chains_[value.result] = {value, index};
      }
      if (!loops.empty() && is_worth_it(block, loops.back())) rewrite(block, loops.back());
    }
  }

 private:
  struct Chain {
    Instruction instruction;
    std::size_t block = 0;
  };

  const Instruction* hoisted_address(const Instruction& access, std::size_t header) const {
    const auto found = is_memory_access(access) ? chains_.find(access[0]) : chains_.end();
    return found != chains_.end() && found->second.block < header ? &found->second.instruction
                                                                  : nullptr;
  }

  bool is_worth_it(const Block& block, std::size_t header) const {
    std::unordered_set<Id> addresses, variables;
    for (const Instruction& access : block.code) {
      const Instruction* chain = hoisted_address(access, header);
      if (!chain) continue;
      for_each_id(*chain, [&](Id id) {
        if (!types_.contains(id)) return;
        addresses.insert(chain->result);
        variables.insert(id);
      });
    }
    return addresses.size() >= std::max(min_hoisted_addresses, 2 * variables.size());
  }

  void rewrite(Block& block, std::size_t header) {
    std::vector<Instruction> code;
    std::unordered_map<Id, Id> copies;  // Since the last barrier.
    const auto use_copy = [&](Id& id) {
      if (!types_.contains(id)) return;
      if (!copies.contains(id)) {
        const Id pinned = module_.new_id();
        module_.decorate(pinned, Decoration::Volatile);
        code.push_back({OpCopyObject, types_[id], pinned, {{id}}});
        code.push_back({OpCopyObject, types_[id], copies[id] = module_.new_id(), {{pinned}}});
      }
      id = copies[id];
    };
    for (Instruction& instruction : block.code) {
      if (instruction.op == OpControlBarrier) copies = {};
      if (const Instruction* hoisted = hoisted_address(instruction, header)) {
        Instruction chain = *hoisted;
        for_each_id(chain, use_copy);
        instruction.operands[0].word = chain.result = module_.new_id();
        code.push_back(std::move(chain));
      }
      code.push_back(std::move(instruction));
    }
    block.code = std::move(code);
  }

  Module& module_;
  Function& function_;
  // Of the function's own values so far.
  std::unordered_map<Id, Id> types_;
  std::unordered_map<Id, Chain> chains_;
};

}  // namespace

void pin_addresses_between_barriers(Module& module) {
  for (Function& function : module.functions) AddressPinner{module, function}.run();
}

}  // namespace weft::spirv
