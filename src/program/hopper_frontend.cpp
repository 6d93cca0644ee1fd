#include "program/hopper_frontend.hpp"

#include <fmt/core.h>

#include "program/driver.hpp"

namespace weft::program {
namespace {

/// An instruction follows the first, and a directive for the kernel's heading the second.
constexpr std::string_view instruction_mark = "//SM90A ";
constexpr std::string_view directive_mark = "//SM90A_ENTRY ";

/// To be raised when the same PTX is rewritten in another way.
constexpr std::string_view rewrite_version = "1";

void change_target(std::string& ptx) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t line = ptx.find(directive);
  if (line == std::string::npos) throw Error{"the driver's binary is not PTX text"};
  const std::size_t first = line + directive.size();
  const std::size_t size = ptx.find_first_of(", \r\n", first) - first;
  const std::string target = ptx.substr(first, size);
  if (target != "sm_90" && target != "sm_90a")
    throw Error{fmt::format("the driver's PTX is for {}, not sm_90", target)};
  ptx.replace(first, size, "sm_90a");
}

/// Moves each marked directive from the body of its kernel to the line before that body.
void hoist_directives(std::string& ptx) {
  for (std::size_t mark = ptx.find(directive_mark); mark != std::string::npos;
       mark = ptx.find(directive_mark, mark)) {
    const std::size_t body = ptx.find("\n{", ptx.rfind(".entry ", mark));
    if (body > mark) throw Error{"a directive for a kernel lies outside any kernel"};
    const std::size_t size = ptx.find('\n', mark) - mark;
    const std::string directive = ptx.substr(mark, size).substr(directive_mark.size());
    ptx.erase(mark, size);
    ptx.insert(body, '\n' + directive);
  }
}

std::string without_marks(std::string_view ptx) {
  if (ptx.find(instruction_mark) == std::string_view::npos)
    throw Error{"the driver's PTX holds no marked instruction"};
  std::string text;
  for (std::size_t mark = 0; (mark = ptx.find(instruction_mark)) != std::string_view::npos;) {
    text += ptx.substr(0, mark);
    ptx.remove_prefix(mark + instruction_mark.size());
  }
  return text += ptx;
}

Compiled assemble(const Target& target, const std::string& ptx,
                  std::span<const std::string> flags) {
  const cl_device_id devices[] = {target.device.native()};
  const std::size_t size = ptx.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(ptx.c_str());
  cl_int status = CL_SUCCESS;
  cl::Program program{clCreateProgramWithBinary(target.context.handle.get(), 1, devices, &size,
                                                &bytes, nullptr, &status)};
  device::check(status, "clCreateProgramWithBinary", "loading PTX for sm_90a");
  return build_created(target, std::move(program), flags);
}

}  // namespace

std::string retarget_to_hopper(std::string_view ptx) {
  std::string text{ptx};
  change_target(text);
  hoist_directives(text);
  return without_marks(text);
}

HopperFrontend::HopperFrontend(const Source& source, const BuildOptions& options)
    : SourceFrontend{source, options, TypeProbe::skip} {
  input_.key_parts.push_back({"Hopper step", std::string{rewrite_version}});
}

Compiled HopperFrontend::compile(const Target& target) const {
  return compile_for_hopper(target, unit_.text, unit_.flags);
}

Compiled compile_for_hopper(const Target& target, const std::string& text,
                            std::span<const std::string> flags) {
  Compiled compiled = compile_source(target, text, flags, TypeProbe::skip);
  if (compiled.program.get() == nullptr) return compiled;
  Compiled rewritten;
  try {
    rewritten = assemble(target, retarget_to_hopper(fetch_binary(target, compiled.program)), flags);
  } catch (const Error& error) {
    rewritten.entry.diagnostics.push_back({.message = error.what()});
  }
  // The assembler's lines are those of the PTX, which mean nothing in the source.
  for (Diagnostic& diagnostic : rewritten.entry.diagnostics) diagnostic.line = 0;
  compiled.program = std::move(rewritten.program);
  compiled.entry.log = std::move(rewritten.entry.log);
  compiled.entry.diagnostics = std::move(rewritten.entry.diagnostics);
  compiled.entry.notes.emplace_back("rewritten for sm_90a");
  return compiled;
}

}  // namespace weft::program
