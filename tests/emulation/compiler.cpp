#include "emulation/compiler.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/shared_library.hpp"
#include "emulation/entry.hpp"
#include "emulation/fiber.hpp"
#include "source/unit.hpp"
#include "support/support.hpp"

namespace weft::test::emulation {
namespace {

/// Unoptimised code is quickest overall. It also keeps each instruction at one address, and cannot
/// carry a `local` variable in a register past a barrier.
constexpr std::array clang_flags{"-xcl",
                                 "-cl-std=CL1.2",
                                 "-cl-no-stdinc",
                                 "-O0",
                                 "-w",
                                 "-mf16c",
                                 "-fPIC",
                                 "-ftrivial-auto-var-init=pattern",
                                 "-fsanitize=alignment",
                                 "-fsanitize-trap=alignment",
                                 "-ftrap-function=weft_trap_misaligned"};

std::string device_file(const std::string& name) {
  return read_text(source_dir() / "tests/emulation/device" / name);
}

std::string conversion_macros() {
  std::string text;
  for (const char* type : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                           "half", "float", "double"}) {
    text += fmt::format("#define convert_{0}(x) (({0})(x))\n", type);
    for (const int width : {2, 3, 4, 8, 16}) {
      text += fmt::format("#define convert_{0}{1}(x) __builtin_convertvector(x, {0}{1})\n", type,
                          width);
    }
  }
  return text;
}

std::string whole_text(const Target& target, const Launch& launch) {
  BuildOptions options = launch.options;
  if (target.vendor == Vendor::nvidia) {
    for (const char* header :
         {"async_copy", "half2", "mma", "power_of_two", "shared", "shuffle", "streaming"}) {
      const std::string name = fmt::format("ptx/{}.cl", header);
      options.headers.push_back({"weft/" + name, device_file(name)});
    }
  }
  const char* instructions = target.vendor == Vendor::nvidia ? "nvidia.cl"
                             : target.vendor == Vendor::amd  ? "amd.cl"
                                                             : "intel.cl";
  return device_file("runtime.cl") + conversion_macros() + device_file("built_ins.cl") +
         device_file(instructions) + source::flatten(launch.source, options).text;
}

std::string clang(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"clang-15"};
  command.insert(command.end(), clang_flags.begin(), clang_flags.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Outcome outcome = run(command);
  if (outcome.status != 0) throw Fault{"the kernel does not build:\n" + outcome.err};
  return outcome.out;
}

void build_library(const std::string& text, const Launch& launch, const Path& library) {
  const TempDir folder;
  const std::string preprocessed = clang({"-E", "-P", folder.write("kernel.cl", text)});
  clang({"-shared", "-nostartfiles", "-Wl,-Bsymbolic", "-o", folder / "kernel.so",
         folder.write("kernel.cl", text + entry_for(preprocessed, launch)), "-lm"});
  std::filesystem::create_directories(library.parent_path());
  base::replace_file(library, read_text(folder / "kernel.so"), library);
}

}  // namespace

std::string why_unavailable() {
  if (!has_fibers) return "the emulator needs x86-64";
  static const bool has_clang = run({"sh", "-c", "command -v clang-15"}).status == 0;
  return has_clang ? "" : "clang-15 is not installed";
}

HostKernel compile(const Target& target, const Launch& launch) {
  const std::string text = whole_text(target, launch);
  std::string key = text + launch.kernel;
  for (const char* flag : clang_flags) key += flag;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i)
    key += argument_expression(launch.arguments[i], i, "T");
  const Path file = binary_dir() / "tests/emulated" / (base::digest(key) + ".so");
  if (!std::filesystem::exists(file)) build_library(text, launch, file);

  const base::SharedLibrary library{file, {.binds_now = true}};
  std::array<std::byte*, 2> local{};
  library.function<void(std::byte**)>("weft_find_local_memory")(local.data());
  const auto* required = static_cast<const std::size_t*>(library.find("weft_required_sizes"));
  return {.entry = library.function<void(const std::uint64_t*)>("weft_entry"),
          .local_memory = {local[0], local[1]},
          .required_block = {required[0], required[1], required[2]},
          .required_sub_group_size = required[3]};
}

}  // namespace weft::test::emulation
