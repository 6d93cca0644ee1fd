// Takes the place of the SPIR-V layer and its frontends when WEFT_SPIRV is off.
#include <weft/context.hpp>
#include <weft/program.hpp>
#include <weft/spirv.hpp>

#include "base/path.hpp"
#include "program/cpp_frontend.hpp"
#include "program/spirv_frontend.hpp"

namespace weft {
namespace {

[[noreturn]] void refuse_module(const std::string& name) {
  throw SpirvError{"cannot use '" + name + "': this Weft was built without SPIR-V",
                   "build it with -DWEFT_SPIRV=ON, or give the kernel's source"};
}

}  // namespace

Spirv Spirv::memory(std::string_view, std::string name) {
  refuse_module(name);
}

Spirv Spirv::memory(std::span<const std::byte>, std::string name) {
  refuse_module(name);
}

Spirv Spirv::memory(std::span<const std::uint32_t>, std::string name) {
  refuse_module(name);
}

Spirv Spirv::file(const std::filesystem::path& path) {
  refuse_module(base::to_text(path));
}

void Spirv::validate(SpirvRules) const {
  refuse_module(name_);
}

SpirvInfo Spirv::info() const {
  refuse_module(name_);
}

std::string Spirv::disassemble() const {
  refuse_module(name_);
}

std::string Spirv::lower(const SpirvOptions&) const {
  refuse_module(name_);
}

program::Compiled program::compile_module(const Target&, std::span<const std::uint32_t>,
                                          const SpirvOptions&, const std::vector<std::string>&) {
  refuse_module("<module>");
}

Program program::build_cpp(const Context&, const Source& source, const BuildOptions&) {
  throw SpirvError{
      "cannot build '" + source.name + "': C++ needs SPIR-V, and this Weft was built without it",
      "build it with -DWEFT_SPIRV=ON"};
}

program::Compiled program::compile_cpp(const Target&, const Job&) {
  refuse_module("<module>");
}

Program Context::build(const Spirv& module, const SpirvOptions&) const {
  refuse_module(module.name());
}

}  // namespace weft
