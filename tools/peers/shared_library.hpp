// Libraries that are looked for at run time, so that one build serves machines with other peers.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "peer.hpp"

namespace peers {

/// Stays loaded for good, as a library's own threads may outlive any use of it.
class SharedLibrary {
 public:
  /// Loads the first of these files that the system has. Throws Absent.
  SharedLibrary(std::initializer_list<const char*> names) {
    std::string first_problem;
    for (const char* name : names) {
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      if (first_problem.empty()) first_problem = dlerror();
    }
    throw Absent{first_problem};
  }

  /// Throws Absent if the library has no such function.
  template <class Signature>
  Signature* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Absent{std::string{"its library has no "} + name};
    return reinterpret_cast<Signature*>(address);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace peers
