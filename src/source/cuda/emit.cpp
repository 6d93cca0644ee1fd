#include "source/cuda/emit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "source/cuda/speller.hpp"

namespace weft::source::cuda {
namespace {

constexpr std::size_t cuda_block_limit = 1024;
// See cl_kernels/cuda/rendezvous.cl.
constexpr std::size_t rendezvous_words = 3 * cuda_block_limit / 32;
// What CUDA gives shared arrays in practice, and kernels that read them as vectors rely on.
constexpr std::size_t shared_alignment = 16;

// Text that remembers where each of its lines came from.
struct Lines {
  std::string text{};
  std::vector<Position> origins{};

  void add(std::string_view lines, Position at = {}) {
    text.append(lines).push_back('\n');
    origins.insert(origins.end(), static_cast<std::size_t>(std::ranges::count(lines, '\n')) + 1,
                   at);
  }

  void add(const Lines& other) {
    text += other.text;
    origins.insert(origins.end(), other.origins.begin(), other.origins.end());
  }
};

std::vector<std::string_view> support_files(Support support, bool inline_ptx) {
  switch (support) {
    case Support::arithmetic: return {"cuda/operators.cl"};
    case Support::intrinsics: return {"cuda/intrinsics.cl"};
    case Support::rounding: return {"cuda/rounding.cl"};
    case Support::fence: return {"common/fence.cl"};
    case Support::atomics: return {"cuda/atomics.cl"};
    case Support::warp: break;
  }
  if (inline_ptx) return {"cuda/lane.cl", "ptx/warp.cl", "cuda/shuffle.cl"};
  return {"cuda/lane.cl", "common/sub_group.cl", "cuda/sub_group_warp.cl", "cuda/emulated_warp.cl",
          "cuda/shuffle.cl"};
}

Lines support_code(const Module& module) {
  const Target& target = module.target;
  Lines lines;
  lines.add(fmt::format("#define WEFT_CUDA_PTX {:d}\n#define WEFT_CUDA_FP64 {:d}",
                        target.inline_ptx ? target.compute_capability : 0, target.has_fp64));
  if (target.sub_groups == SubGroups::unused) lines.add("#define WEFT_NO_SUB_GROUPS");

  const auto add_file = [&](std::string_view name) {
    lines.add(base::embedded_file(fmt::format("weft/{}", name)).value());
  };
  add_file("cuda/prelude.cl");
  if (target.inline_ptx) add_file("ptx/cuda_scalar.cl");
  for (const Support support : module.support) {
    std::ranges::for_each(support_files(support, target.inline_ptx), add_file);
  }
  if (std::ranges::any_of(module.finished, &Routine::may_fail)) add_file("cuda/trap.cl");
  if (std::ranges::any_of(module.finished, &Routine::checks_rendezvous)) {
    add_file("cuda/rendezvous.cl");
  }
  return lines;
}

class Emitter {
 public:
  explicit Emitter(const Module& module) : module_{module}, spell_{module.target} {}

  Lines run() {
    for (const Routine* routine : module_.finished) write(*routine);
    Lines tables;
    for (const Variable* table : spell_.tables()) {
      tables.add(fmt::format("{} = {};", object(*table, table->opencl_name(), table->alignment),
                             spell_.initializer(*table->initializer)),
                 table->at);
    }
    Lines all = support_code(module_);
    all.add(records());
    all.add(tables);
    all.add(routines_);
    return all;
  }

 private:
  // Spelling a struct can bring in others. Each is written after all that it may hold.
  Lines records() {
    std::map<std::string, std::pair<const Record*, std::string>> definitions;
    for (std::size_t known = ~std::size_t{0}; known != definitions.size();) {
      known = definitions.size();
      for (const Record& record : module_.records) {
        if (!spell_.is_used(record) || definitions.contains(record.opencl_name)) continue;
        definitions[record.opencl_name] = {&record, definition(record)};
      }
    }
    Lines declared;
    std::multimap<std::size_t, std::string> by_nesting;
    for (const auto& [name, entry] : definitions) {
      declared.add(spell_.declare(record_type(*entry.first), "") + ";");
      if (entry.first->is_complete) by_nesting.emplace(entry.first->nesting, entry.second);
    }
    for (const auto& [nesting, text] : by_nesting) declared.add(text);
    return declared;
  }

  std::string definition(const Record& record) {
    std::string text = spell_.declare(record_type(record), "{\n");
    for (const Field& field : record.fields) {
      text += fmt::format("\n  {}{};", spell_.declare(field.type, "m_" + portable_name(field.name)),
                          alignment_attribute(field.alignment));
    }
    return fmt::format("{}\n}}{};", text, alignment_attribute(record.alignment));
  }

  void line(const std::string& text, Position at) {
    routines_.add(std::string(2 * indent_, ' ') + text, at);
  }

  std::string object(const Variable& variable, const std::string& name, std::size_t alignment) {
    return spell_.declare(variable.type, name, variable.space) + alignment_attribute(alignment);
  }

  // Not every driver takes a pointer to an array of unknown length, so that is one to its element.
  std::string pointer(const Type& type, const Variable& variable, const std::string& name) {
    return spell_.declare(pointer_to(type.is_open_array() ? *type.element : type,
                                     SpaceVariable{variable.space}, variable.at),
                          name);
  }

  std::vector<std::string> parameters(const Routine& routine) {
    std::vector<std::string> list;
    list.reserve(routine.parameters.size());
    for (const Variable* parameter : routine.parameters) {
      list.push_back(spell_.declare(parameter->type, parameter->opencl_name()));
    }
    bool has_dynamic_shared = false;
    for (const Variable* variable : routine.handed_down) {
      const std::string name = variable->opencl_name();
      if (!routine.is_kernel) {
        list.push_back(pointer(variable->type, *variable, name));
      } else if (variable->storage == Variable::Storage::symbol) {
        list.push_back(variable->space == Space::thread
                           ? spell_.declare(variable->type, name + "_storage")
                           : pointer(innermost(variable->type), *variable, name + "_storage"));
      }
      has_dynamic_shared |=
          routine.is_kernel && variable->storage == Variable::Storage::dynamic_shared;
    }
    if (has_dynamic_shared) list.emplace_back("__local uint4* weft_dynamic_shared");
    if (routine.may_fail()) {
      list.emplace_back(routine.is_kernel ? "__global uint* weft_trap_record"
                                          : "struct weft_fate* weft_fate");
    }
    if (routine.cooperates && !routine.is_kernel)
      list.emplace_back("__local uint* weft_lanes, volatile int weft_idle");
    return list;
  }

  // A kernel owns what is handed down, and refers to it through pointers as its callees do.
  void write_kernel_variables(const Routine& kernel) {
    for (const Variable* variable : kernel.handed_down) {
      const std::string name = variable->opencl_name();
      std::string address = name + "_storage";
      if (variable->storage == Variable::Storage::shared) {
        const std::size_t alignment =
            std::max({variable->alignment, alignment_of(variable->type, variable->at),
                      variable->type.is_array() ? shared_alignment : 0});
        line(object(*variable, address, alignment) + ";", variable->at);
      }
      if (variable->storage == Variable::Storage::dynamic_shared) {
        address = "weft_dynamic_shared";
      } else if (variable->space == Space::shared || variable->space == Space::thread) {
        address.insert(0, "&");
      }
      line(fmt::format("{} = ({}){};", pointer(variable->type, *variable, name),
                       pointer(variable->type, *variable, ""), address),
           variable->at);
    }
    if (kernel.may_fail()) {
      line("struct weft_fate weft_fate[1] = {{weft_trap_record, 0, 0, 0, 0}};", kernel.at);
    }
    if (!kernel.cooperates) return;
    const std::size_t words =
        max_block_items(kernel) + (kernel.checks_rendezvous ? rendezvous_words : 0);
    line(kernel.exchanges ? fmt::format("__local uint weft_lanes[{}];", words)
                          : "__local uint* weft_lanes = 0;",
         kernel.at);
    if (kernel.checks_rendezvous) line("weft_begin_rendezvous(weft_lanes);", kernel.at);
    // If the optimiser could follow its value, it would rebuild the branches that were flattened.
    line("volatile int weft_idle = 0;", kernel.at);
  }

  // cl_kernels/cuda/sub_group_warp.cl defines the macro.
  std::string_view qualifier(const Routine& routine) const {
    if (!routine.is_kernel) return "WEFT_FUNCTION";
    const bool asks_for_warps =
        module_.target.sub_groups == SubGroups::required && routine.exchanges;
    return asks_for_warps ? "__kernel WEFT_SUB_GROUPS_OF_32" : "__kernel";
  }

  void write(const Routine& routine) {
    const std::vector<std::string> list = parameters(routine);
    const std::string head = fmt::format("{}({})", routine.opencl_name(),
                                         list.empty() ? "void" : base::join(list, ", "));
    line(fmt::format("\n{} {} {{", qualifier(routine),
                     spell_.declare(unqualified(routine.result), head)),
         routine.at);
    ++indent_;
    if (routine.is_kernel) write_kernel_variables(routine);
    for (const Statement* declaration : routine.temporaries) write(*declaration);
    --indent_;
    write_inside(*routine.body);
    line("}", routine.at);
  }

  void write_inside(const Statement& block) {
    ++indent_;
    for (const Statement* statement : block.body) write(*statement);
    --indent_;
  }

  void write_compound(const std::string& head, const Statement& statement,
                      const std::string& tail = "") {
    line(head + " {", statement.at);
    write_inside(*statement.body[0]);
    if (statement.body.size() > 1 && !statement.body[1]->body.empty()) {
      line("} else {", statement.at);
      write_inside(*statement.body[1]);
    }
    line("}" + tail, statement.at);
  }

  void write(const Statement& statement) {
    using Kind = Statement::Kind;
    const Position at = statement.at;
    const auto spell = [&](const Expression* expression) {
      if (expression == nullptr) return std::string{};
      return statement.kind == Kind::declaration ? " = " + spell_.initializer(*expression)
                                                 : spell_.whole_expression(*expression);
    };
    const std::string text = spell(statement.expression);
    const bool is_loop = statement.kind == Kind::loop || statement.kind == Kind::do_loop;
    if (is_loop && !statement.text.empty()) line(statement.text, at);
    switch (statement.kind) {
      case Kind::block:
        if (statement.body.empty()) return;
        line("{", at);
        write_inside(statement);
        return line("}", at);
      case Kind::declaration: {
        const Variable& variable = *statement.variable;
        return line(object(variable, variable.opencl_name(), variable.alignment) + text + ";", at);
      }
      case Kind::expression: return line(text + ";", statement.expression->at);
      case Kind::branch: return write_compound("if (" + text + ")", statement);
      case Kind::loop:
        return write_compound(fmt::format("for (; {}; {})", text, spell(statement.step)),
                              statement);
      case Kind::do_loop: return write_compound("do", statement, " while (" + text + ");");
      case Kind::selection: return write_compound("switch (" + text + ")", statement);
      case Kind::case_label: return line(text.empty() ? "default:;" : "case " + text + ":;", at);
      case Kind::label: return line(fmt::format("label_{}:;", portable_name(statement.text)), at);
      case Kind::go_to:
        return line(fmt::format("goto label_{};", portable_name(statement.text)), at);
      case Kind::break_out: return line("break;", at);
      case Kind::continue_loop: return line("continue;", at);
      case Kind::return_value: return line(text.empty() ? "return;" : "return " + text + ";", at);
    }
  }

  const Module& module_;
  Speller spell_;
  Lines routines_;
  std::size_t indent_ = 0;
};

}  // namespace

std::size_t max_block_items(const Routine& kernel) {
  if (!kernel.exchanges) return kernel.max_block_items;
  return kernel.max_block_items == 0 ? cuda_block_limit
                                     : std::min(kernel.max_block_items, cuda_block_limit);
}

void emit(const Module& module, Translation& translation) {
  Lines lines = Emitter{module}.run();
  translation.text = std::move(lines.text);
  translation.origins = std::move(lines.origins);
}

}  // namespace weft::source::cuda
