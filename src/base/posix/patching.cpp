#include "base/patching.hpp"

#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <span>

#include "base/shared_library.hpp"

namespace weft::base {

std::filesystem::path calling_library() {
  const auto own = library_holding(reinterpret_cast<const void*>(&calling_library));
  std::array<void*, 32> frames{};
  const int count = ::backtrace(frames.data(), frames.size());
  bool has_met_own = false;  // A sanitizer's frame may come first.
  for (const void* frame : std::span{frames}.first(static_cast<std::size_t>(count))) {
    std::filesystem::path library = library_holding(frame);
    if (has_met_own && library != own) return library;
    has_met_own = library == own;
  }
  return {};
}

// The page stays writable: its former protection cannot be asked for, and variables may share it.
bool patch_pointer(void* const& place, void* value) {
  const auto page_bytes = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(&place) / page_bytes * page_bytes;
  if (::mprotect(reinterpret_cast<void*>(page), page_bytes, PROT_READ | PROT_WRITE) != 0)
    return false;
  const_cast<void*&>(place) = value;
  return true;
}

}  // namespace weft::base
