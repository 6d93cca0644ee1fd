#pragma once

#include <filesystem>
#include <string>

namespace weft::base {

/// A library loaded at run time. It is never unloaded: few drivers survive that.
class SharedLibrary {
 public:
  /// A name without a slash is searched for as the system does. Throws FileError, whose message is
  /// the dynamic linker's own.
  explicit SharedLibrary(const std::string& name, bool bind_now = false);

  /// In it or in a library that it links. Null if there is none.
  void* find(const char* symbol) const;
  bool exports(const char* symbol) const { return find(symbol) != nullptr; }

  /// The file that was loaded, with links resolved.
  std::filesystem::path path() const;

 private:
  void* handle_;
};

/// The file that the code at `address` was loaded from, with links resolved. Empty if unknown.
std::filesystem::path library_holding(const void* address);

}  // namespace weft::base
