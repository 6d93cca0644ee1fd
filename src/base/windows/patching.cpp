#include "base/patching.hpp"

#include <array>
#include <span>

#include "base/windows/module.hpp"

namespace weft::base {

std::filesystem::path calling_library() {
  const HMODULE own = module_holding(reinterpret_cast<const void*>(&calling_library));
  std::array<void*, 32> frames{};
  const WORD count = ::RtlCaptureStackBackTrace(0, DWORD{frames.size()}, frames.data(), nullptr);
  for (const void* frame : std::span{frames}.first(count)) {
    if (const HMODULE module = module_holding(frame); module != own) return module_path(module);
  }
  return {};
}

bool patch_pointer(void* const& place, void* value) {
  void*& writable = const_cast<void*&>(place);
  DWORD protection = 0;
  if (!::VirtualProtect(&writable, sizeof writable, PAGE_READWRITE, &protection)) return false;
  writable = value;
  ::VirtualProtect(&writable, sizeof writable, protection, &protection);
  return true;
}

}  // namespace weft::base
