#include "spirv/c_names.hpp"

#include <algorithm>
#include <array>

#include "base/destroyed_last.hpp"
#include "base/text.hpp"
#include "spirv/opencl_std.hpp"

namespace weft::spirv {
namespace {

// The keywords, types, macros and functions of OpenCL C, apart from those of OpenCL.std.
constexpr std::string_view reserved_words =
    "auto break case const continue default do else enum extern for goto if inline register "
    "restrict return signed sizeof static struct switch typedef union unsigned void volatile while "
    "asm typeof true false defined main global local constant private generic kernel kernel_exec "
    "read_only write_only read_write uniform pipe complex imaginary vec_step size_t ptrdiff_t "
    "intptr_t uintptr_t event_t sampler_t queue_t ndrange_t clk_event_t reserve_id_t linux unix "
    "memory_order memory_scope all any dot barrier mem_fence read_mem_fence write_mem_fence "
    "signbit "
    "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf "
    "isnan isnormal isordered isunordered wait_group_events to_global to_local to_private "
    "get_work_dim get_num_groups get_group_id get_fence get_enqueued_local_size get_num_sub_groups "
    "get_max_sub_group_size get_enqueued_num_sub_groups NULL NAN INFINITY MAXFLOAT "
    "weft_device_fence weft_work_item_fence";

// Types that may be followed by a number of lanes, and Weft's own "v12" and "f32".
constexpr std::string_view numbered_words =
    "bool char uchar short ushort int uint long ulong half float double quad";
constexpr std::string_view numbered_letters = "vuf";

constexpr auto reserved_prefixes =
    std::to_array<std::string_view>({"_",           "spv_",          "cl_",
                                     "CL_",         "CLK_",          "get_global_",
                                     "get_local_",  "get_image_",    "get_sub_group_",
                                     "read_image",  "write_image",   "image1d_",
                                     "image2d_",    "image3d_",      "async_work_group_",
                                     "vload",       "vstore",        "atomic_",
                                     "atom_",       "memory_order_", "memory_scope_",
                                     "work_group_", "sub_group_",    "intel_sub_group_"});

constexpr bool is_ascii_digit(char character) {
  return character >= '0' && character <= '9';
}

std::string_view without_digits(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

bool is_type_word(std::string_view name) {
  static const auto& words = base::destroyed_last(base::split(numbered_words, ' '));
  return std::ranges::find(words, without_digits(name)) != words.end();
}

bool is_reserved(std::string_view name) {
  static const auto& words = base::destroyed_last([] {
    std::unordered_set<std::string_view> all;
    for (const std::string_view word : base::split(reserved_words, ' ')) all.insert(word);
    for (const StdFunction& function : std_functions()) all.insert(function.name);
    return all;
  }());
  const std::string_view stem = without_digits(name);
  if (stem.size() == 1 && stem != name && numbered_letters.find(stem) != std::string_view::npos) {
    return true;
  }
  if (name.starts_with("as_") || name.starts_with("convert_")) {
    const std::string_view rest = name.substr(name.find('_') + 1);
    if (is_type_word(rest.substr(0, rest.find('_')))) return true;
  }
  return words.contains(name) || is_type_word(name) ||
         std::ranges::any_of(reserved_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Drivers define macros of their own, which no list could hold.
bool looks_like_macro(std::string_view name) {
  return name.size() > 3 && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

std::string to_identifier(std::string_view name) {
  constexpr std::size_t max_length = 200;
  std::string identifier{name.substr(0, max_length)};
  for (char& c : identifier) {
    if (!is_ascii_digit(c) && !(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z')) c = '_';
  }
  return identifier.empty() || is_ascii_digit(identifier[0]) ? 'n' + identifier : identifier;
}

bool NameScope::is_taken(const std::string& name) const {
  return taken_.contains(name) || (outer_ && outer_->is_taken(name));
}

std::string NameScope::claim(std::string_view wanted, Id id) {
  wanted.remove_prefix(std::min(wanted.find_first_not_of("._"), wanted.size()));
  if (wanted.empty()) return 'v' + std::to_string(id);
  std::string name = to_identifier(wanted);
  // No name of OpenCL C's ends in an underscore.
  if (is_reserved(name) || looks_like_macro(name)) name += '_';
  if (name.starts_with('_') || name.starts_with("spv_")) name.insert(0, 1, 'n');
  while (is_taken(name)) name += fmt::format("_{}", id);
  taken_.insert(name);
  return name;
}

std::vector<std::string> kernel_identifiers(const std::vector<std::string>& names) {
  std::unordered_set<std::string> taken{names.begin(), names.end()};
  std::vector<std::string> identifiers;
  for (const std::string& name : names) {
    std::string identifier = to_identifier(name);
    if (identifier != name || is_reserved(name)) {
      identifier.insert(0, "kernel_");
      while (!taken.insert(identifier).second) identifier += fmt::format("_{}", identifiers.size());
    }
    identifiers.push_back(std::move(identifier));
  }
  return identifiers;
}

}  // namespace weft::spirv
