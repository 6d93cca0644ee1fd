#include "device/workarounds.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "base/destroyed_last.hpp"
#include "base/embedded.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/path.hpp"
#include "base/shared_library.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "device/identity.hpp"
#include "device/loader.hpp"
#include "source/local_variables.hpp"

namespace weft::device {
namespace {

constexpr std::string_view start_inlining =
    "#pragma clang attribute weft.push(__attribute__((always_inline)), apply_to = function)\n"
    "#define noinline always_inline\n"
    "#define __noinline__ always_inline\n";

constexpr std::string_view opaque_ids =
    "#define __weft_opaque(id) ({ size_t __id = id; __asm__(\"\" : \"+r\"(__id)); __id; })\n"
    "#define get_global_id(d) __weft_opaque(get_global_id(d))\n"
    "#define get_local_id(d) __weft_opaque(get_local_id(d))\n"
    "#define get_global_linear_id() __weft_opaque(get_global_linear_id())\n"
    "#define get_local_linear_id() __weft_opaque(get_local_linear_id())\n";

std::string prelude_for(const Workarounds& workarounds) {
  std::string text;
  if (workarounds.replaces_vector_math)
    text = base::embedded_file("weft/common/independent_components.cl").value_or("");
  if (workarounds.hides_work_item_ids) text += opaque_ids;
  return text;
}

/// What stands in a key for all that `text_for_compiler` may add.
std::vector<KeyPart> added_text_parts(const Workarounds& workarounds) {
  std::vector<KeyPart> parts;
  if (const std::string text = prelude_for(workarounds); !text.empty())
    parts.push_back({"prelude", base::digest(text)});
  if (workarounds.inlines_functions) parts.push_back({"inlining", base::digest(start_inlining)});
  return parts;
}

bool is_faulty(const Workarounds& workarounds, const Extent& group, bool may_have_barriers) {
  return workarounds.is_faulty != nullptr && workarounds.is_faulty(group, may_have_barriers);
}

bool read_switch() {
  const std::string value = base::environment("WEFT_WORKAROUNDS").value_or("on");
  const auto is_on = base::parse_switch(value);
  if (!is_on) base::Logger{}.warn("WEFT_WORKAROUNDS is '{}', but must be 'on' or 'off'", value);
  return is_on.value_or(true);
}

void set_if_unset(const DeviceState& device, const Workarounds::Variable& variable,
                  std::string_view endangered) {
  if (variable.name == nullptr || base::environment(variable.name)) return;
  if (!device.workarounds.is_out_of_reach)
    return base::set_environment(variable.name, variable.value);
  throw Error{fmt::format("{} can get {} wrong, and under Wine it cannot be told not to",
                          device.info.name, endangered),
              fmt::format("start Wine with {}={}", variable.name, variable.value)};
}

/// Fails if the driver has LLVM linked in with its symbols hidden.
bool set_llvm_option(cl_platform_id platform, const char* option) {
  using Parse = void(int count, const char* const* arguments, const char* overview);
  Parse* parse = nullptr;
  try {
    const base::SharedLibrary driver{
        base::to_text(base::library_holding(driver_address(platform)))};
    parse = driver.function<Parse>("LLVMParseCommandLineOptions");
  } catch (const FileError&) {
    return false;
  }
  const char* const arguments[] = {"weft", option};
  if (parse != nullptr) parse(2, arguments, "");
  return parse != nullptr;
}

}  // namespace

Workarounds wanted_workarounds(const Quirks& quirks, const DeviceInfo& device) {
  if (quirks.find_workarounds == nullptr) return {};
  static const bool is_on = read_switch();
  if (!is_on) return {};
  Workarounds all = quirks.find_workarounds(device);
  static const bool is_under_wine = base::is_windows && own_loader().is_wine;
  all.is_out_of_reach = is_under_wine;
  if (is_under_wine) all.hides_work_item_ids = std::exchange(all.llvm_option, nullptr) != nullptr;
  all.added_text = added_text_parts(all);
  return all;
}

void avoid_compiler_faults(const DeviceState& device) {
  const Workarounds& workarounds = device.workarounds;
  set_if_unset(device, workarounds.always, "kernels with barriers");
  if (workarounds.llvm_option == nullptr) return;
  // Once only: LLVM's parser takes no lock, and before version 15 it refuses a repeated option.
  static std::mutex mutex;
  static auto& done = base::destroyed_last(std::set<cl_platform_id>{});
  const std::lock_guard lock{mutex};
  if (done.insert(device.platform).second &&
      !set_llvm_option(device.platform, workarounds.llvm_option)) {
    set_if_unset(device, workarounds.without_llvm, "strided accesses");
  }
}

bool has_unavoidable_fault(const DeviceState& device, const Extent& group, bool may_have_barriers) {
  const Workarounds& workarounds = device.workarounds;
  return workarounds.is_out_of_reach && is_faulty(workarounds, group, may_have_barriers) &&
         !base::environment(workarounds.for_faulty_groups.name);
}

void avoid_group_faults(const DeviceState& device, const Extent& group, bool may_have_barriers) {
  const Workarounds& workarounds = device.workarounds;
  if (is_faulty(workarounds, group, may_have_barriers))
    set_if_unset(device, workarounds.for_faulty_groups, "groups of width 1");
}

void avoid_faults_of_own_launches(const DeviceState& device) {
  avoid_group_faults(device, Extent{1}, false);
}

std::string text_for_compiler(const DeviceState& device, const std::string& text) {
  const std::string prelude = prelude_for(device.workarounds);
  const bool inlines = device.workarounds.inlines_functions &&
                       text.find("static") != std::string::npos &&
                       source::may_declare_local_variable(text);
  if (!inlines) return prelude.empty() ? text : fmt::format("{}#line 1\n{}", prelude, text);
  // What the text leaves unclosed is reported at its own last line.
  const auto last_line = std::count(text.begin(), text.end() - 1, '\n') + 1;
  return fmt::format("{}{}#line 1\n{}\n\n#line {}\n#pragma clang attribute weft.pop\n", prelude,
                     start_inlining, text, last_line);
}

std::vector<KeyPart> compiler_settings(const DeviceState& device) {
  std::vector<KeyPart> parts = code_environment(device.quirks);
  if (const char* option = device.workarounds.llvm_option) parts.push_back({"workaround", option});
  const std::vector<KeyPart>& added_text = device.workarounds.added_text;
  parts.insert(parts.end(), added_text.begin(), added_text.end());
  return parts;
}

}  // namespace weft::device
