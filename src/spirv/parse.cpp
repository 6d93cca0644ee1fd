#include <algorithm>
#include <exception>
#include <unordered_set>

#include "spirv/analysis.hpp"
#include "spirv/binary.hpp"

namespace weft::spirv {
namespace {

// Walks over types and constants recurse, here and in SPIRV-Tools; this bounds their stacks.
constexpr unsigned max_nesting = 255;
constexpr std::size_t max_decorations = 64;
// Its number in the registry of generators.
constexpr std::uint32_t llvm_back_end = 43;

bool is_terminator(Op op) {
  return op == OpBranch || op == OpBranchConditional || op == OpSwitch || op == OpReturn ||
         op == OpReturnValue || op == OpUnreachable;
}

[[noreturn]] void reject_shader() {
  throw Fault{"this is a Vulkan or OpenGL shader, not a module of OpenCL kernels",
              "compile OpenCL C with clang -target spir64, then llvm-spirv"};
}

class Parser {
 public:
  Module run(std::span<const std::uint32_t> original) {
    Words words = without_debug_sets(original);
    if (const std::size_t offset = trim_null_constants(words)) {
      module_.repaired = fmt::format("OpConstantNull (word {})", offset);
    }
    module_.from_back_end = words[2] >> 16 == llvm_back_end;
    module_.version = words[1];
    declared_bound_ = words[3];
    ToolsCall call{module_.version};
    const spv_result_t result = spvBinaryParse(call.context, this, words.data(), words.size(),
                                               nullptr, on_instruction, &call.diagnostic);
    if (error_) std::rethrow_exception(error_);
    if (result != SPV_SUCCESS)
      fail("the module is damaged at word {}: {}", offset_, call.message());
    if (in_function_) fail("the module is truncated: it ends inside a function");
    if (module_.address_bits == 0) fail("the module is truncated or has no OpMemoryModel");
    if (module_.functions.empty()) fail("the module is truncated or has no functions");
    return std::move(module_);
  }

 private:
  // Exceptions must not pass through SPIRV-Tools, which is built without them.
  static spv_result_t on_instruction(void* self, const spv_parsed_instruction_t* parsed) {
    auto& parser = *static_cast<Parser*>(self);
    try {
      if (parsed->opcode != static_cast<unsigned>(OpNop)) parser.read(*parsed);
      parser.offset_ += parsed->num_words;
      return SPV_SUCCESS;
    } catch (...) {
      parser.error_ = std::current_exception();
      return SPV_REQUESTED_TERMINATION;
    }
  }

  void read(const spv_parsed_instruction_t& parsed) {
    Instruction instruction{static_cast<Op>(parsed.opcode),
                            parsed.type_id,
                            parsed.result_id,
                            {},
                            offset_,
                            file_,
                            line_};
    instruction.operands.reserve(parsed.num_words - 1U);
    for (const spv_parsed_operand_t& operand : std::span{parsed.operands, parsed.num_operands}) {
      const spv_operand_type_t type = operand.type;
      const bool is_result_type = type == SPV_OPERAND_TYPE_TYPE_ID && operand.offset == 1;
      if (is_result_type || type == SPV_OPERAND_TYPE_RESULT_ID) continue;
      const bool is_id = type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
                         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID ||
                         type == SPV_OPERAND_TYPE_SCOPE_ID;
      for (const std::uint32_t word : std::span{parsed.words + operand.offset, operand.num_words}) {
        instruction.operands.push_back({word, is_id});
      }
    }
    const Id function = in_function_ ? module_.functions.back().id() : 0;
    at_instruction(module_, instruction, function, [&] {
      if (instruction.result >= declared_bound_) {
        fail("an id is not below the header's bound of {}", declared_bound_);
      }
      module_.bound = std::max(module_.bound, instruction.result + 1);
      if (read_annotation(instruction) || read_preamble(instruction)) return;
      if (in_function_ || instruction.op == OpFunction) return read_code(instruction);
      read_global(instruction);
    });
  }

  bool read_annotation(const Instruction& instruction) {
    switch (instruction.op) {
      case OpLine:
        file_ = instruction[0];
        line_ = instruction[1];
        return true;
      case OpNoLine: file_ = 0; return true;
      case OpString: module_.strings[instruction.result] = instruction.text(0); return true;
      case OpName: module_.names[instruction[0]] = instruction.text(1); return true;
      case OpMemberName:
        module_.member_names[{instruction[0], instruction[1]}] = instruction.text(2);
        return true;
      case OpDecorate: decorate(instruction[0], instruction); return true;
      case OpGroupDecorate: {
        const std::vector<Instruction> group = module_.decorations[instruction[0]];
        for (std::size_t target = 1; target < instruction.size(); ++target) {
          for (const Instruction& decoration : group) decorate(instruction[target], decoration);
        }
        return true;
      }
      case OpMemberDecorate:
        if (instruction.as<Decoration>(2) == Decoration::Offset) {
          fail("a kernel's struct cannot have explicit offsets");
        }
        return true;
      case OpLifetimeStart: module_.lifetime_bytes[instruction[0]] = instruction[1]; return true;
      case OpSource:
      case OpSourceContinued:
      case OpSourceExtension:
      case OpModuleProcessed:
      case OpDecorationGroup:
      case OpGroupMemberDecorate:
      case OpDecorateId:
      case OpDecorateString:
      case OpMemberDecorateString:
      case OpSelectionMerge:
      case OpLifetimeStop:
      case OpAssumeTrueKHR: return true;
      default: return false;
    }
  }

  void decorate(Id target, Instruction decoration) {
    decoration.operands[0].word = target;
    std::vector<Instruction>& all = module_.decorations[target];
    if (std::ranges::find(all, decoration.operands, &Instruction::operands) != all.end()) return;
    if (all.size() == max_decorations) fail("%{} has over {} decorations", target, max_decorations);
    all.push_back(std::move(decoration));
  }

  bool read_preamble(const Instruction& instruction) {
    switch (instruction.op) {
      case OpCapability:
        if (instruction.as<spv::Capability>(0) == spv::Capability::Shader) reject_shader();
        break;
      case OpExtension: break;
      case OpExtInstImport:
        if (instruction.text(0) == "GLSL.std.450") reject_shader();
        if (instruction.text(0) != "OpenCL.std") {
          fail("kernels cannot use the instruction set '{}'", instruction.text(0));
        }
        break;
      case OpMemoryModel: {
        if (instruction.as<spv::MemoryModel>(1) != spv::MemoryModel::OpenCL) reject_shader();
        const auto addressing = instruction.as<spv::AddressingModel>(0);
        if (addressing == spv::AddressingModel::Physical32) module_.address_bits = 32;
        if (addressing == spv::AddressingModel::Physical64) module_.address_bits = 64;
        if (module_.address_bits == 0) fail("OpenCL needs Physical32 or Physical64 addressing");
        break;
      }
      case OpEntryPoint:
        if (instruction.as<spv::ExecutionModel>(0) != spv::ExecutionModel::Kernel) reject_shader();
        entries_of_[instruction[1]].push_back(module_.entry_points.size());
        module_.entry_points.push_back({instruction.text(2), instruction[1]});
        return true;
      case OpExecutionMode:
      case OpExecutionModeId:
        if (!entries_of_.contains(instruction[0])) fail("%{} is no entry point", instruction[0]);
        for (const std::size_t index : entries_of_[instruction[0]]) {
          EntryPoint& entry = module_.entry_points[index];
          if (!entry.mode(instruction.as<spv::ExecutionMode>(1)))
            entry.modes.push_back(instruction);
        }
        return true;
      default: return false;
    }
    module_.preamble.push_back(instruction);
    return true;
  }

  void read_global(Instruction& instruction) {
    if (instruction.op == OpTypeForwardPointer) {
      forward_pointers_.insert(instruction[0]);
    } else {
      const bool may_look_ahead = instruction.op == OpTypeStruct || instruction.op == OpTypeArray;
      unsigned nesting = 0;
      const auto visit = [&](Id id) {
        if (const auto found = nesting_.find(id); found != nesting_.end()) {
          nesting = std::max(nesting, found->second + 1);
        } else if (!may_look_ahead || !forward_pointers_.contains(id)) {
          fail("%{} is used before it is defined", id);
        }
      };
      for_each_id(instruction, visit);
      if (instruction.type != 0) visit(instruction.type);
      if (nesting > max_nesting) fail("types or constants nest over {} deep", max_nesting);
      if (!nesting_.emplace(instruction.result, nesting).second) fail("an id is defined twice");
    }
    module_.globals.push_back(std::move(instruction));
  }

  void read_code(Instruction& instruction) {
    if (instruction.op == OpFunction) {
      if (std::exchange(in_function_, true)) fail("a function starts inside another");
      module_.functions.push_back({std::move(instruction)});
      return;
    }
    Function& function = module_.functions.back();
    if (in_block_) {
      if (instruction.op == OpLabel || instruction.op == OpFunctionEnd) {
        fail("a block ends without a branch or a return");
      }
      in_block_ = !is_terminator(instruction.op);
      if (!in_block_) file_ = 0;
      function.blocks.back().code.push_back(std::move(instruction));
    } else if (instruction.op == OpLabel) {
      function.blocks.push_back({instruction.result});
      in_block_ = true;
    } else if (instruction.op == OpFunctionParameter && function.blocks.empty()) {
      function.parameters.push_back(std::move(instruction));
    } else if (instruction.op == OpFunctionEnd) {
      order_blocks(function);
      in_function_ = false;
    } else {
      fail("an instruction stands outside any block");
    }
  }

  Module module_;
  Id declared_bound_ = 0;
  std::uint32_t offset_ = header_words;
  Id file_ = 0;
  std::uint32_t line_ = 0;
  bool in_function_ = false;
  bool in_block_ = false;
  std::unordered_map<Id, std::vector<std::size_t>> entries_of_;
  std::unordered_map<Id, unsigned> nesting_;
  std::unordered_set<Id> forward_pointers_;
  std::exception_ptr error_;
};

}  // namespace

Module parse(std::span<const std::uint32_t> words) {
  return Parser{}.run(words);
}

}  // namespace weft::spirv
