#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "spirv/c_writer.hpp"

// Blocks are written in their order and joined by gotos, so any control flow is kept as it is. A
// loop's blocks are put in a `for (;;)`, which reads better and can carry an unrolling hint.
namespace weft::spirv {
namespace {

// Compilers limit the nesting of braces. Deeper loops make do with gotos.
constexpr std::size_t max_loop_depth = 32;

class BlockWriter {
 public:
  BlockWriter(Writer& writer, const Function& function)
      : writer_{writer}, blocks_{function.blocks}, places_(blocks_.size()) {
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      index_of_[blocks_[index].label] = index;
      while (!open.empty() && end_of(open.back()) <= index) open.pop_back();
      Place& place = places_[index];
      place.outer_loop = open.empty() ? none : open.back();
      place.opens_loop = blocks_[index].loop_blocks != 0 && open.size() < max_loop_depth;
      if (place.opens_loop) open.push_back(index);
      place.loop = open.empty() ? none : open.back();
      place.depth = open.size() + 1;
    }
  }

  void run() {
    collect_phis();
    declare_loop_values();
    std::string text = std::exchange(writer_.body.text, {});
    for (current_ = 0; current_ < blocks_.size(); ++current_) {
      writer_.body.indent = places_[current_].depth;
      for (const Instruction& instruction : blocks_[current_].code) {
        writer_.body.instruction = &instruction;
        at_instruction(writer_.module, instruction, writer_.body.function,
                       [&] { write(instruction); });
      }
      places_[current_].text = std::exchange(writer_.body.text, {});
    }
    // Only now is it known which labels are needed.
    writer_.body.text = std::move(text);
    for (std::size_t index = 0; index < blocks_.size(); ++index) assemble(index);
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Place {
    // The headers of the innermost `for` round the block, with and without one that it opens.
    std::size_t loop = none;
    std::size_t outer_loop = none;
    bool opens_loop = false;
    std::size_t depth = 1;
    bool needs_label = false;
    bool needs_next_label = false;
    std::string text;
  };

  struct Copy {
    const Instruction* phi;
    Id value;
  };

  std::size_t end_of(std::size_t header) const { return header + blocks_[header].loop_blocks; }

  std::string label(std::size_t index) const {
    const std::string name = writer_.module.name(blocks_[index].label);
    return fmt::format("{}_{}", name.empty() ? "block" : to_identifier(name), blocks_[index].label);
  }

  void declare(const Instruction& value) {
    at_instruction(writer_.module, value, writer_.body.function, [&] {
      if (value.op == OpSampledImage || value.op == OpImage) return;
      if (!writer_.body.declared.insert(value.result).second) return;
      writer_.line(fmt::format("{} {}{};", writer_.types.name(value.type),
                               pinning_qualifier(writer_, value), writer_.value(value.result)));
    });
  }

  void collect_phis() {
    for (const Block& block : blocks_) {
      for (const Instruction& phi : block.code) {
        if (phi.op != OpPhi) break;
        declare(phi);
        for (std::size_t at = 0; at < phi.size(); at += 2) {
          copies_[{phi[at + 1], block.label}].push_back({&phi, phi[at]});
        }
      }
    }
  }

  // The values of a loop are declared at the top. Some are used after it, and clang would route
  // each jump out of a scope with variables through a flag, which NVIDIA's compiler then keeps.
  void declare_loop_values() {
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (places_[index].loop == none) continue;
      for (const Instruction& value : blocks_[index].code) {
        if (value.result == 0 || value.op == OpVariable) continue;
        if (writer_.definitions[value.type].op != OpTypeVoid) declare(value);
      }
    }
  }

  void write(const Instruction& instruction) {
    switch (instruction.op) {
      case OpPhi: return;
      case OpBranch: return write_lines(edge(instruction[0], true));
      case OpBranchConditional: return write_conditional(instruction);
      case OpSwitch: return write_switch(instruction);
      case OpReturnValue:
        return writer_.line(fmt::format("return {};", writer_.value(instruction[0])));
      case OpReturn:
      case OpUnreachable: return write_return();
      default:
        if (instruction.predicate != 0) return write_predicated(instruction);
        if (!write_use_of_choice(writer_, instruction)) write_instruction(writer_, instruction);
    }
  }

  void write_predicated(const Instruction& instruction) {
    if (instruction.result != 0 && writer_.definitions[instruction.type].op != OpTypeVoid) {
      declare(instruction);
    }
    writer_.line(fmt::format("if ({}) {{", writer_.value(instruction.predicate)));
    ++writer_.body.indent;
    write_instruction(writer_, instruction);
    --writer_.body.indent;
    writer_.line("}");
  }

  void write_return() {
    const Id type = writer_.definitions[writer_.body.function].type;
    if (writer_.definitions[type].op != OpTypeVoid) {
      writer_.line(fmt::format("return {};", writer_.zero(type)));
    } else if (!falls_to(blocks_.size())) {
      writer_.line("return;");
    }
  }

  void write_lines(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) writer_.line(line);
  }

  void write_guarded(const std::string& guard, const std::vector<std::string>& lines) {
    if (lines.size() == 1) return writer_.line(guard + ' ' + lines[0]);
    writer_.line(guard + " {");
    ++writer_.body.indent;
    write_lines(lines);
    --writer_.body.indent;
    writer_.line("}");
  }

  void write_conditional(const Instruction& branch) {
    const bool inverts = falls_to(index_of_.at(branch[1]));
    write_guarded(fmt::format("if ({}{})", inverts ? "!" : "", writer_.value(branch[0])),
                  edge(branch[inverts ? 2 : 1], false));
    write_lines(edge(branch[inverts ? 1 : 2], true));
  }

  void write_switch(const Instruction& branch) {
    const Shape selector = writer_.definitions.shape_of(branch[0]);
    const std::size_t words = selector.bits > 32 ? 2 : 1;
    std::map<std::size_t, std::string> cases;  // By target.
    for (std::size_t at = 2; at < branch.size(); at += words + 1) {
      const std::uint64_t value = branch.number(at, words) & low_bits(selector.bits);
      cases[index_of_.at(branch[at + words])] +=
          fmt::format("case {}: ", writer_.literal(selector, value));
    }
    cases[index_of_.at(branch[1])] = "default: ";
    writer_.line(fmt::format("switch ({}) {{", writer_.value(branch[0])));
    ++writer_.body.indent;
    in_switch_ = true;
    for (const auto& [target, labels] : cases) {
      write_guarded(labels.substr(0, labels.size() - 1), edge(blocks_[target].label, false));
    }
    in_switch_ = false;
    --writer_.body.indent;
    writer_.line("}");
  }

  // Whether control reaches a block by running off the end of the current one.
  bool falls_to(std::size_t target) const {
    const std::size_t loop = places_[current_].loop;
    return target == (loop != none && end_of(loop) == current_ + 1 ? loop : current_ + 1);
  }

  // The statements that take an edge: its phis' copies, then the jump.
  std::vector<std::string> edge(Id target_label, bool may_fall) {
    std::vector<std::string> lines = phi_copies(target_label);
    const std::size_t target = index_of_.at(target_label);
    if (!may_fall || !falls_to(target)) lines.push_back(jump(target));
    return lines;
  }

  std::string jump(std::size_t target) {
    const std::size_t loop = places_[current_].loop;
    if (target == loop) return "continue;";
    if (loop != none && !in_switch_ && target == end_of(loop)) {
      const std::size_t outer = places_[loop].outer_loop;
      if (outer == none || end_of(outer) > target) return "break;";
    }
    // An outer loop is continued from its end, so that the compiler sees it as that same loop.
    if (places_[target].opens_loop && target <= current_ && current_ < end_of(target)) {
      places_[target].needs_next_label = true;
      return fmt::format("goto {}_next;", label(target));
    }
    places_[target].needs_label = true;
    return fmt::format("goto {};", label(target));
  }

  // All phis of a block take their values at once, so one that another reads is saved first.
  std::vector<std::string> phi_copies(Id target_label) {
    const std::vector<Copy>& copies = copies_[{blocks_[current_].label, target_label}];
    std::vector<std::string> saves, lines;
    std::unordered_set<Id> written, saved;
    for (const Copy& copy : copies) {
      if (copy.value == copy.phi->result) continue;
      std::string value = option_value(writer_, copy.value);
      if (written.contains(copy.value)) {
        const std::string old = fmt::format("spv_old{}_{}", copy.value, edges_);
        if (saved.insert(copy.value).second) {
          const std::string type =
              is_choice(writer_, *copy.phi) ? "uint" : writer_.types.name(copy.phi->type);
          saves.push_back(fmt::format("{} {} = {};", type, old, value));
        }
        value = old;
      }
      written.insert(copy.phi->result);
      lines.push_back(fmt::format("{} = {};", writer_.value(copy.phi->result), value));
    }
    if (!saves.empty()) ++edges_;
    lines.insert(lines.begin(), saves.begin(), saves.end());
    return lines;
  }

  void assemble(std::size_t index) {
    const Place& place = places_[index];
    std::size_t& indent = writer_.body.indent;
    indent = place.depth - place.opens_loop - 1;
    if (place.needs_label) writer_.line(label(index) + ":;");
    if (place.opens_loop) {
      ++indent;
      if (const auto count = blocks_[index].unroll) {
        writer_.line(*count == 0 ? "#pragma unroll" : fmt::format("#pragma unroll {}", *count));
      }
      writer_.line("for (;;) {");
    }
    writer_.body.text += place.text;
    for (std::size_t loop = place.loop; loop != none && end_of(loop) == index + 1;
         loop = places_[loop].outer_loop) {
      indent = places_[loop].depth - 1;
      if (places_[loop].needs_next_label) writer_.line(label(loop) + "_next:;");
      writer_.line("}");
    }
  }

  Writer& writer_;
  const std::vector<Block>& blocks_;
  std::vector<Place> places_;
  std::unordered_map<Id, std::size_t> index_of_;
  // By the labels of the edge's two ends.
  std::map<std::pair<Id, Id>, std::vector<Copy>> copies_;
  std::size_t current_ = 0;
  std::size_t edges_ = 0;
  bool in_switch_ = false;
};

}  // namespace

void write_blocks(Writer& writer, const Function& function) {
  BlockWriter{writer, function}.run();
}

}  // namespace weft::spirv
