#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <system_error>

#include <weft/error.hpp>

namespace weft::base {
namespace {

std::filesystem::path resolved_library(const char* name) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(name, error);
  return error ? name : path;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& name, bool bind_now)
    : handle_{::dlopen(name.c_str(), RTLD_LOCAL | (bind_now ? RTLD_NOW : RTLD_LAZY))} {
  if (handle_ == nullptr) throw FileError{::dlerror()};
}

void* SharedLibrary::find(const char* symbol) const {
  return ::dlsym(handle_, symbol);
}

std::filesystem::path SharedLibrary::path() const {
  link_map* map = nullptr;
  if (::dlinfo(handle_, RTLD_DI_LINKMAP, &map) != 0) return {};
  return resolved_library(map->l_name);
}

std::filesystem::path library_holding(const void* address) {
  Dl_info info{};
  if (::dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
  return resolved_library(info.dli_fname);
}

}  // namespace weft::base
