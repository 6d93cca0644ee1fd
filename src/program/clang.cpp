#include "program/clang.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/folder.hpp"
#include "base/path.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "spirv/binary.hpp"
#include "spirv/repairs.hpp"

namespace weft::program {
namespace {

// C++ for OpenCL 2021 came with Clang 14, and its SPIR-V back end with Clang 20.
constexpr int oldest_clang = 14, oldest_back_end = 20, newest_clang_sought = 32;
constexpr std::chrono::minutes compiler_patience{10};

constexpr const char* what_to_install =
    "install clang and llvm-spirv of one release (on Debian 12, clang-15 and llvm-spirv-15), or "
    "Clang 20 or later, or name one in WEFT_CLANG; weft_embed_spirv compiles ahead for a machine "
    "that has none";

/// Empty if there is none. The working folder is never searched.
std::filesystem::path find_on_path(const std::string& name) {
  const std::string folders = base::environment("PATH").value_or("");
  const std::string file = base::is_windows && !name.ends_with(".exe") ? name + ".exe" : name;
  for (const std::string_view folder : base::split(folders, base::is_windows ? ';' : ':')) {
    std::filesystem::path program = base::to_path(folder) / base::to_path(file);
    if (program.is_absolute() && base::status_of(program).is_regular()) return program;
  }
  return {};
}

/// Only the llvm-spirv of a Clang's own release is sure to read its bitcode.
Toolchain with_its_translator(const std::filesystem::path& clang) {
  constexpr std::string_view stem = "clang";
  const std::string name = base::to_text(clang.filename());
  if (!name.starts_with(stem)) return {clang};
  const std::string wanted = "llvm-spirv" + name.substr(stem.size());
  const std::filesystem::path beside = clang.parent_path() / base::to_path(wanted);
  return {clang, base::status_of(beside).is_regular() ? beside : find_on_path(wanted)};
}

Toolchain named_toolchain(const std::string& name) {
  const std::filesystem::path given = base::to_path(name);
  const auto clang =
      given.has_parent_path() ? std::filesystem::absolute(given) : find_on_path(name);
  if (!base::status_of(clang).is_regular()) {
    throw Error{fmt::format("WEFT_CLANG names '{}', and there is no such program", name),
                what_to_install};
  }
  return with_its_translator(clang);
}

int major_version(const std::filesystem::path& clang) {
  const std::string version =
      base::run_child({{base::to_text(clang), "-dumpversion"}, {}, compiler_patience}).output;
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

/// Left to itself, Clang claims every extension. Lowering supplies the first few on any device.
std::string extensions_flag(const DeviceInfo& device) {
  std::string flag =
      "-cl-ext=-all,+__opencl_c_generic_address_space,+__opencl_c_program_scope_global_variables,"
      "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,"
      "+__opencl_c_atomic_scope_device,+__opencl_c_atomic_scope_all_devices";
  for (const std::string& extension : device.extensions) {
    if (extension != "cl_khr_3d_image_writes") flag += ",+" + extension;
  }
  if (device.has_extension("cl_khr_fp64")) flag += ",+__opencl_c_fp64";
  if (device.has_sub_groups) flag += ",+cl_khr_subgroups,+__opencl_c_subgroups";
  if (device.has_images) flag += ",+__opencl_c_images,+__opencl_c_read_write_images";
  if (device.has_images && device.has_extension("cl_khr_3d_image_writes")) {
    flag += ",+cl_khr_3d_image_writes,+__opencl_c_3d_image_writes";
  }
  return flag;
}

std::vector<std::string> front_end_flags(const DeviceInfo& device,
                                         std::span<const std::string> given) {
  std::vector<std::string> flags{
      "-xclcpp", "-cl-std=clc++2021",    "-S", "-emit-llvm", "-cl-kernel-arg-info",
      "-Xclang", extensions_flag(device)};
  // Nothing would run them.
  flags.emplace_back("-Werror=global-constructors");
  flags.push_back(
      fmt::format("-D__OPENCL_VERSION__={}{}0", device.opencl.major, device.opencl.minor));
  if (device.has_images) flags.emplace_back("-D__IMAGE_SUPPORT__=1");
  flags.insert(flags.end(), given.begin(), given.end());
  return flags;
}

bool run_step(std::vector<std::string> arguments, ClangOutput& output) {
  const std::string program = arguments.front();
  const base::ChildResult result = base::run_child(
      {.arguments = std::move(arguments), .patience = compiler_patience, .keeps_all_output = true});
  // What follows a crash's message is about the compiler itself.
  output.log += result.output.substr(0, result.output.find("PLEASE submit a bug report"));
  if (result.end == base::ChildResult::End::exited && result.code == 0) return true;
  output.failure = fmt::format("{} {}", program,
                               result.end == base::ChildResult::End::timed_out
                                   ? "did not finish in time"
                                   : base::describe_end(result.end, result.code));
  return false;
}

/// The text between the first `open` and the next `close`. Empty without them.
std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t at = text.find(open);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + open.size());
  const std::size_t end = text.find(close);
  return end == std::string_view::npos ? std::string_view{} : text.substr(0, end);
}

/// From `!{!"float*", !"Pair<int, int>"}`, "float*,Pair<int; int>,".
std::string comma_list(std::string_view node) {
  std::string list;
  bool in_string = false;
  for (const char character : node) {
    if (character == '"' && in_string) list += ',';
    if (character == '"') in_string = !in_string;
    if (character != '"' && in_string) list += character == ',' ? ';' : character;
  }
  return list;
}

/// LLVM quotes a name that is not ASCII, and writes such bytes as `\C3`.
std::string unquoted(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '\\' && at + 2 < name.size()) {
      unsigned byte = 0;
      std::from_chars(name.data() + at + 1, name.data() + at + 3, byte, 16);
      plain += static_cast<char>(byte);
      at += 2;
    } else if (name[at] != '"') {
      plain += name[at];
    }
  }
  return plain;
}

/// Where the first of `ends` is, outside any parentheses that `text` opens. Else the line's end.
std::size_t find_outside_parentheses(std::string_view text,
                                     std::initializer_list<std::string_view> ends) {
  std::size_t at = 0;
  for (int depth = 0; at < text.size() && text[at] != '\n'; ++at) {
    const auto is_here = [&](std::string_view end) { return text.substr(at).starts_with(end); };
    if (depth == 0 && std::ranges::any_of(ends, is_here)) break;
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
  }
  return at;
}

/// How the type that starts `text` ends, as " addrspace(4)*" or "*". Empty unless it is a pointer.
std::string_view pointer_suffix(std::string_view text) {
  constexpr std::string_view space = " addrspace(";
  for (std::size_t at = 0; (at = text.find('*', at)) != std::string_view::npos;) {
    const std::string_view type = text.substr(0, ++at), rest = text.substr(at);
    const bool goes_on = rest.starts_with(space) || rest.starts_with(" }") ||
                         (!rest.empty() && !rest.starts_with(' '));
    if (goes_on) continue;
    return type.substr(type.ends_with(")*") ? std::min(type.rfind(space), at - 1) : at - 1);
  }
  return {};
}

}  // namespace

Toolchain Toolchain::find() {
  if (const auto name = base::environment("WEFT_CLANG")) return named_toolchain(*name);
  // llvm-spirv takes more programs than the back end does, so any pair comes first.
  Toolchain alone;
  for (int version = newest_clang_sought; version >= oldest_clang - 1; --version) {
    const bool is_plain = version < oldest_clang;
    const auto clang = find_on_path(is_plain ? "clang" : fmt::format("clang-{}", version));
    if (clang.empty()) continue;
    Toolchain found = with_its_translator(clang);
    if (!found.translator.empty()) return found;
    if (alone.clang.empty() && (is_plain || version >= oldest_back_end)) alone = std::move(found);
  }
  if (alone.clang.empty())
    throw Error{"C++ for OpenCL needs Clang, and none was found", what_to_install};
  return alone;
}

std::string Toolchain::identity() const {
  const auto describe = [](const std::filesystem::path& program) {
    const base::FileStatus file = base::status_of(program);
    return fmt::format("{} ({} bytes, modified at {})", base::to_text(program.filename()),
                       file.bytes, std::chrono::system_clock::to_time_t(file.modified));
  };
  return translator.empty() ? describe(clang) : describe(clang) + " with " + describe(translator);
}

ClangOutput run_clang(const Toolchain& toolchain, const DeviceInfo& device, std::string_view text,
                      std::span<const std::string> flags) {
  const std::string clang = base::to_text(toolchain.clang);
  const bool translates = !toolchain.translator.empty();
  const int version = major_version(toolchain.clang);
  if (version < (translates ? oldest_clang : oldest_back_end)) {
    return {.failure = fmt::format("{} cannot make SPIR-V: it is {}{}\n  {}", clang,
                                   version == 0 ? "no Clang" : fmt::format("Clang {}", version),
                                   version < oldest_clang ? "" : ", and has no llvm-spirv",
                                   what_to_install)};
  }
  const base::TemporaryFolder folder;
  const auto source = folder.path() / "input.clcpp", module = folder.path() / "module.spv";
  const auto assembly = folder.path() / "module.ll", bitcode = folder.path() / "module.bc";
  const std::string target = translates
                                 ? (device.address_bits == 32 ? "--target=spir" : "--target=spir64")
                                 : fmt::format("--target=spirv{}", device.address_bits);
  // Neither translator takes all that the optimiser makes, so optimising is left to the driver.
  std::vector<std::string> common{clang,
                                  target,
                                  "-O2",
                                  "-Xclang",
                                  "-disable-llvm-passes",
                                  "-fno-discard-value-names",
                                  "-fno-color-diagnostics",
                                  "-fno-crash-diagnostics"};
  if (version == 15 || version == 16)
    common.insert(common.end(), {"-Xclang", "-no-opaque-pointers"});

  ClangOutput output;
  const auto step = [&](std::vector<std::string> command, const std::vector<std::string>& options,
                        const std::filesystem::path& from, const std::filesystem::path& to) {
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {base::to_text(from), "-o", base::to_text(to)});
    return run_step(std::move(command), output);
  };
  base::replace_file(source, fmt::format("#line 1 \"{}\"\n{}", clang_text_name, text), source);
  if (!step(common, front_end_flags(device, flags), source, assembly)) return output;
  std::string llvm = without_casts_of_constants(base::read_file(assembly, spirv::max_module_bytes),
                                                device.address_bits);
  llvm = translates ? with_valid_bit_casts(llvm) : with_hidden_builtins(llvm);
  base::replace_file(assembly, llvm, assembly);
  if (translates) {
    const std::vector<std::string> options{
        "--spirv-max-version=1.4", "--preserve-ocl-kernel-arg-type-metadata-through-string"};
    if (!step(common, {"-w", "-c", "-emit-llvm"}, assembly, bitcode) ||
        !step({base::to_text(toolchain.translator)}, options, bitcode, module)) {
      return output;
    }
  } else {
    // Its own optimisations make integers of odd widths, which it then widens without a mask.
    const std::vector<std::string> options{"-w", "-c", "-O0", "-mllvm",
                                           "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration"};
    if (!step(common, options, assembly, module)) return output;
    output.strings = kernel_argument_strings(llvm);
  }
  output.module = base::read_file(module, spirv::max_module_bytes);
  return output;
}

std::string without_casts_of_constants(std::string_view assembly, std::size_t address_bits) {
  constexpr std::string_view cast = "addrspacecast (";
  std::string result;
  for (std::size_t at = 0; (at = assembly.find(cast)) != std::string_view::npos;) {
    result += assembly.substr(0, at);
    assembly.remove_prefix(at + cast.size());
    const std::string_view operand = assembly.substr(0, assembly.find(" to "));
    const std::string_view type = operand.substr(0, operand.find('@'));
    if (type.ends_with("addrspace(2)* ") || type == "ptr addrspace(2) ") {
      result += fmt::format("inttoptr (i{0} ptrtoint ({1} to i{0})", address_bits, operand);
      assembly.remove_prefix(operand.size());
    } else {
      result += cast;
    }
  }
  return result.append(assembly);
}

std::string with_valid_bit_casts(std::string_view assembly) {
  constexpr std::string_view cast = " bitcast ", to = " to ", generic = " addrspace(4)*";
  constexpr std::string_view bytes = "i8*";
  std::string result;
  for (std::size_t at = 0; (at = assembly.find(cast)) != std::string_view::npos;) {
    result += assembly.substr(0, at);
    assembly.remove_prefix(at + cast.size());
    const bool is_constant = assembly.starts_with('(');
    std::string_view rest = assembly.substr(is_constant ? 1 : 0);
    const std::string_view operand = rest.substr(0, find_outside_parentheses(rest, {to}));
    rest.remove_prefix(operand.size());
    rest.remove_prefix(rest.starts_with(to) ? to.size() : 0);
    const std::string_view type = rest.substr(0, find_outside_parentheses(rest, {")", ", !"}));
    const std::string_view from = pointer_suffix(operand);
    const bool converts = !from.empty() && from != generic && type.ends_with(generic);
    result += converts ? " addrspacecast " : cast;
    if (is_constant || type != bytes || from.size() <= 1) continue;
    // This cast, the step back to the derived class, and the cast to that.
    for (int use = 0; use < 3; ++use) {
      const std::size_t place = assembly.find(use == 0 ? " to i8*" : " i8* %");
      if (place == std::string_view::npos) break;
      const std::size_t star = assembly.find('*', place);
      result.append(assembly.substr(0, star)).append(from);
      assembly.remove_prefix(star + 1);
    }
  }
  return result.append(assembly);
}

std::string with_hidden_builtins(std::string_view assembly) {
  std::string result;
  // A function of the user's own may have such a name too, and repeat it for its COMDAT.
  for (std::size_t at = 0; (at = assembly.find_first_of("@$")) != std::string_view::npos;) {
    result += assembly.substr(0, at + 1);
    assembly.remove_prefix(at + 1);
    if (!assembly.starts_with("_Z")) continue;
    const std::string_view name =
        assembly.substr(std::min(assembly.find_first_not_of("0123456789", 2), assembly.size()));
    if (name.starts_with("convert_") || name.starts_with("vloada_half3"))
      result += spirv::hidden_builtin_prefix;
  }
  return result.append(assembly);
}

std::vector<std::string> kernel_argument_strings(std::string_view assembly) {
  std::vector<std::string_view> kernels;
  std::unordered_map<std::string_view, std::string_view> nodes;
  for (const std::string_view line : base::split(assembly, '\n')) {
    if (line.starts_with('!')) nodes[between(line, "!", " ")] = line;
    if (line.starts_with("define ") && line.find(" spir_kernel ") != std::string_view::npos) {
      kernels.push_back(line);
    }
  }
  std::vector<std::string> strings;
  for (const std::string_view kernel : kernels) {
    for (const char* list : {"kernel_arg_type", "kernel_arg_type_qual"}) {
      const std::string_view node = nodes[between(kernel, fmt::format("!{} !", list), " ")];
      strings.push_back(
          fmt::format("{}.{}.{}", list, unquoted(between(kernel, "@", "(")), comma_list(node)));
    }
  }
  return strings;
}

}  // namespace weft::program
