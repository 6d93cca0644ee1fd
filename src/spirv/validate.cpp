#include <algorithm>
#include <unordered_set>

#include "spirv/analysis.hpp"
#include "spirv/binary.hpp"
#include "spirv/repairs.hpp"

// SPIRV-Tools stops at the first fault, so overlooking one would leave the rest unchecked. The
// lenient rules instead validate a copy of the module from which the known faults are gone.
namespace weft::spirv {
namespace {

void run_validator(std::span<const std::uint32_t> words, std::string_view advice) {
  ToolsCall call{words[1]};
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options{
      spvValidatorOptionsCreate(), spvValidatorOptionsDestroy};
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t binary{words.data(), words.size()};
  if (spvValidateWithOptions(call.context, options.get(), &binary, &call.diagnostic) !=
      SPV_SUCCESS) {
    throw Fault{"invalid SPIR-V: " + call.message(), std::string{advice}};
  }
}

// Whether compilers emit the instruction although the rules forbid it, and its meaning is clear.
bool is_waived(const Instruction& instruction, const Definitions& definitions) {
  const Shape result = definitions.shape(instruction.type);
  switch (instruction.op) {
    case OpSelect: {
      const Shape condition = definitions.shape_of(instruction[0]);
      return condition.kind == Shape::Kind::boolean && !condition.is_vector() &&
             definitions[instruction[1]].type == instruction.type &&
             definitions[instruction[2]].type == instruction.type;
    }
    case OpUConvert:
    case OpSConvert: {
      const Shape from = definitions.shape_of(instruction[0]);
      return (from.is_odd() || result.is_odd()) && from.kind == result.kind &&
             from.lanes == result.lanes;
    }
    case OpBitcast: {
      const Shape from = definitions.shape_of(instruction[0]);
      const auto is_irregular = [](Shape shape) { return shape.is_odd() || shape.bits == 1; };
      return (is_irregular(from) || is_irregular(result)) &&
             from.bits * from.lanes == result.bits * result.lanes;
    }
    default: return false;
  }
}

// The copy is a library without entry points, since compilers leave their interface lists short.
Words repaired_copy(const Module& module) {
  using enum spv::Capability;
  const Definitions definitions{module};
  Words words{spv::MagicNumber, module.version, 0, module.bound, 0};
  for (const spv::Capability capability : {Linkage, Int8, Int16, Int64, Int64Atomics}) {
    encode({OpCapability, 0, 0, {literal_operand(capability)}}, words);
  }
  for (const Op section : {OpCapability, OpExtension, OpExtInstImport, OpMemoryModel}) {
    for (const Instruction& instruction : module.preamble) {
      if (instruction.op == section) encode(instruction, words);
    }
    if (section != OpExtension) continue;
    // Widened, an integer type of odd width may repeat another. Their extension has two names.
    for (const char* name :
         {"SPV_VALIDATOR_ignore_type_decl_unique", "SPV_INTEL_arbitrary_precision_integers"}) {
      encode({OpExtension, 0, 0, string_operands(name)}, words);
    }
  }

  Words body;
  const auto write = [&](const Instruction& instruction) {
    if (is_waived(instruction, definitions)) {
      return encode({OpUndef, instruction.type, instruction.result}, body);
    }
    if (const auto found = module.decorations.find(instruction.result);
        found != module.decorations.end()) {
      for (const Instruction& decoration : found->second) encode(decoration, words);
    }
    if (instruction.op != OpTypeInt) return encode(instruction, body);
    if (instruction[0] == 0 || instruction[0] > 64) {
      fail("OpenCL has no integers of {} bits, at {}", instruction[0],
           describe(module, instruction));
    }
    Instruction widened = instruction;
    widened.operands[0].word = definitions.shape(instruction.result).held_bits();
    encode(widened, body);
  };
  std::ranges::for_each(module.globals, write);
  for (const bool imported : {true, false}) {
    for (const Function& function : module.functions) {
      if (function.blocks.empty() != imported) continue;
      write(function.head);
      std::ranges::for_each(function.parameters, write);
      for (const Block& block : function.blocks) {
        encode({OpLabel, 0, block.label}, body);
        for (const Instruction& instruction : block.code) {
          at_instruction(module, instruction, function.id(), [&] { write(instruction); });
        }
      }
      encode({OpFunctionEnd}, body);
    }
  }
  words.insert(words.end(), body.begin(), body.end());
  return words;
}

void check_entry_points(const Module& module) {
  const Definitions definitions{module};
  std::unordered_set<std::string_view> names;
  for (const EntryPoint& entry : module.entry_points) {
    if (!names.insert(entry.name).second) fail("two kernels are called '{}'", entry.name);
    if (definitions.type_of(entry.function).op != OpTypeVoid) {
      fail("the kernel '{}' returns a value", entry.name);
    }
  }
}

}  // namespace

Module read_module(std::span<const std::uint32_t> words, SpirvRules rules) {
  Module module = parse(words);
  callees_first(module);
  repair(module);
  run_validator(repaired_copy(module), {});
  check_entry_points(module);
  if (rules == SpirvRules::strict) {
    run_validator(words, "drivers overlook this fault, and so do the lenient rules");
  }
  unwrap_entry_points(module);
  return module;
}

}  // namespace weft::spirv
