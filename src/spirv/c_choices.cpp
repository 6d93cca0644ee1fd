#include <algorithm>

#include "spirv/c_writer.hpp"

// An optimiser may merge reads of several images into one read of a phi or a select, but OpenCL C
// has no variable for an image or a sampler. So such a choice holds the id of what was chosen, and
// each use of it is written once for every candidate.
namespace weft::spirv {
namespace {

constexpr std::size_t max_alternatives = 1024;

void write_alternatives(Writer& writer, const Instruction& use, std::span<const Id> choices) {
  if (choices.empty()) return write_instruction(writer, use);
  const Id choice = choices.front();
  const std::set<Id>& candidates = writer.body.candidates[writer.definitions[choice].type];
  const std::string variable = writer.value(choice);
  writer.line(fmt::format("switch ({}) {{", variable));
  ++writer.body.indent;
  for (const Id candidate : candidates) {
    writer.line(candidate == *candidates.rbegin() ? "default:"
                                                  : fmt::format("case {}:", candidate));
    ++writer.body.indent;
    writer.body.values[choice] = writer.value(candidate);
    write_alternatives(writer, use, choices.subspan(1));
    writer.line("break;");
    --writer.body.indent;
  }
  --writer.body.indent;
  writer.line("}");
  writer.body.values[choice] = variable;
}

}  // namespace

bool is_choice(const Writer& writer, const Instruction& value) {
  return (value.op == OpPhi || value.op == OpSelect) &&
         is_image_or_sampler(writer.definitions[value.type]);
}

void declare_choice(Writer& writer, const Instruction& choice) {
  writer.line(fmt::format("uint {};", writer.value(choice.result)));
  writer.body.declared.insert(choice.result);
  for_each_id(choice, [&](Id id) {
    const Instruction* option = writer.definitions.find(id);
    if (option && option->type == choice.type && option->op != OpUndef &&
        !is_choice(writer, *option)) {
      writer.body.candidates[choice.type].insert(id);
    }
  });
}

std::string option_value(const Writer& writer, Id id) {
  const Instruction& option = writer.definitions[id];
  const bool is_candidate =
      is_image_or_sampler(writer.definitions[option.type]) && !is_choice(writer, option);
  return is_candidate ? std::to_string(id) : writer.value(id);
}

bool write_use_of_choice(Writer& writer, const Instruction& use) {
  if (writer.body.candidates.empty() || use.op == OpSelect || use.op == OpSampledImage ||
      use.op == OpImage)
    return false;
  std::vector<Id> choices;
  std::size_t alternatives = 1;
  const auto note = [&](Id id) {
    const Instruction* operand = writer.definitions.find(id);
    if (!operand || !is_choice(writer, *operand) || std::ranges::count(choices, id) != 0) return;
    choices.push_back(id);
    alternatives *= std::max<std::size_t>(writer.body.candidates[operand->type].size(), 2);
    if (alternatives > max_alternatives) refuse("so many choices between images or samplers");
  };
  for_each_id(use, [&](Id id) {
    if (!writer.definitions.find(id)) return;
    const ImageAndSampler parts = image_parts(writer, id);
    note(parts.image);
    note(parts.sampler);
  });
  if (choices.empty()) return false;
  const bool has_value = use.result != 0 && writer.definitions[use.type].op != OpTypeVoid;
  if (has_value && writer.body.declared.insert(use.result).second) {
    writer.line(fmt::format("{} {};", writer.types.name(use.type), writer.value(use.result)));
  }
  write_alternatives(writer, use, choices);
  return true;
}

}  // namespace weft::spirv
