#include <weft/resources.hpp>

#include <charconv>

#include "base/text.hpp"

namespace weft {
namespace {

/// Reads the number that stands before `unit`, as in "Used 24 registers".
void read_amount(std::string_view line, std::string_view unit, std::size_t& amount) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) return;
  const std::size_t start = line.substr(0, end).find_last_not_of("0123456789") + 1;
  std::from_chars(line.data() + start, line.data() + end, amount);
}

}  // namespace

std::vector<KernelResources> parse_resources(std::string_view log) {
  constexpr std::string_view entry = "Compiling entry function '";
  constexpr std::string_view properties = "Function properties for ";
  std::vector<KernelResources> kernels;
  // The functions that a kernel calls report their own frames among its lines.
  bool own_frame = false;
  for (const std::string_view line : base::split(log, '\n')) {
    if (const std::size_t start = line.find(entry); start != std::string_view::npos) {
      const std::string_view name = line.substr(start + entry.size());
      kernels.push_back({.kernel = std::string{name.substr(0, name.find('\''))}});
      continue;
    }
    if (kernels.empty()) continue;
    KernelResources& kernel = kernels.back();
    if (const std::size_t start = line.find(properties); start != std::string_view::npos) {
      own_frame = base::trim(line.substr(start + properties.size())) == kernel.kernel;
    } else if (line.find(": Used ") != std::string_view::npos) {
      read_amount(line, " registers", kernel.registers);
      read_amount(line, " bytes smem", kernel.local_memory_bytes);
    } else if (own_frame) {
      read_amount(line, " bytes stack frame", kernel.stack_bytes);
      read_amount(line, " bytes spill stores", kernel.spill_store_bytes);
      read_amount(line, " bytes spill loads", kernel.spill_load_bytes);
    }
  }
  return kernels;
}

}  // namespace weft
