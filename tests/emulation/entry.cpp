#include "emulation/entry.hpp"

#include <cctype>

#include <fmt/core.h>

#include "base/text.hpp"

namespace weft::test::emulation {
namespace {

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// What stands in the parentheses after the first `name(`. It has no data if there is none.
std::string_view list_after(std::string_view text, std::string_view name) {
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t open = text.find_first_not_of(" \n", at + name.size());
    if ((at > 0 && is_in_name(text[at - 1])) || open >= text.size() || text[open] != '(') continue;
    std::size_t end = open + 1;
    for (int depth = 1; depth > 0; ++end) depth += (text.at(end) == '(') - (text[end] == ')');
    return text.substr(open + 1, end - open - 2);
  }
  return {};
}

std::vector<std::string_view> parameter_types(std::string_view list) {
  std::vector<std::string_view> types;
  while (!base::trim(list).empty() && list != "void") {
    const std::size_t comma = std::min(list.find(','), list.size());
    std::string_view declaration = base::trim(list.substr(0, comma));
    while (!declaration.empty() && is_in_name(declaration.back())) declaration.remove_suffix(1);
    types.push_back(declaration);
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return types;
}

}  // namespace

std::string argument_expression(const HostArgument& argument, std::size_t index,
                                std::string_view type) {
  if (const auto* record = std::get_if<HostArgument::Record>(&argument.value)) {
    return fmt::format("({{ _Static_assert(sizeof({0}) == {1}, \"\"); *({0}*)weft_words[{2}]; }})",
                       type, record->size(), index);
  }
  if (std::holds_alternative<double>(argument.value))
    return fmt::format("as_double(weft_words[{}])", index);
  return fmt::format("({})weft_words[{}]", type, index);
}

std::string entry_for(std::string_view preprocessed, const Launch& launch) {
  const std::string_view parameters = list_after(preprocessed, launch.kernel);
  if (parameters.data() == nullptr) throw Fault{"the source has no such kernel"};
  const std::vector<std::string_view> types = parameter_types(parameters);
  if (types.size() != launch.arguments.size()) {
    throw Fault{
        fmt::format("it takes {} arguments, but got {}", types.size(), launch.arguments.size())};
  }
  std::string arguments;
  for (std::size_t i = 0; i < types.size(); ++i)
    arguments += (i > 0 ? ", " : "") + argument_expression(launch.arguments[i], i, types[i]);

  std::string_view head{preprocessed.data(), parameters.data()};
  head.remove_prefix(head.find_last_of(";}") + 1);
  const std::string_view block = list_after(head, "reqd_work_group_size");
  const std::string_view sub_group = list_after(head, "intel_reqd_sub_group_size");
  return fmt::format(
      "\nconstant size_t weft_required_sizes[] = {{{}, {}}};\n"
      "void weft_entry(const long* weft_words) {{ {}({}); }}\n",
      block.empty() ? "0, 0, 0" : block, sub_group.empty() ? "0" : sub_group, launch.kernel,
      arguments);
}

}  // namespace weft::test::emulation
