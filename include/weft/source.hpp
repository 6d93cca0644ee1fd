#pragma once

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weft/attributes.h>

namespace weft {

/// `cpp` is C++ for OpenCL, which an installed Clang compiles to SPIR-V.
enum class Language { opencl_c, cuda, cpp };

/// The text of a program.
struct WEFT_API Source {
  std::string text{};
  /// What diagnostics and build records call it.
  std::string name = "<source>";
  Language language = Language::opencl_c;
  /// The file that it came from, if any. Quoted includes are looked for beside it first.
  std::filesystem::path path{};

  Source(std::string code, std::string called = "<source>", Language kind = Language::opencl_c)
      : text{std::move(code)}, name{std::move(called)}, language{kind} {}
  Source(const char* code) : text{code} {}

  /// Reads a file now; `.cu` and `.hip` are CUDA-style, and `.clcpp` is C++. Throws FileError.
  static Source file(const std::filesystem::path& path);
};

/// A macro. A number keeps its type and every bit, in any locale; text is taken as tokens.
/// The name is an identifier, and may have parameters: "SQUARE(x)". Throws InvalidArgument if it is
/// not, or if the text could escape its line.
class WEFT_API Define {
 public:
  Define(std::string name, std::string_view tokens = "1");
  Define(std::string name, float value);
  Define(std::string name, double value);
  /// An integer is written without a suffix where `int` holds it, so it can be pasted.
  template <std::integral T>
  Define(std::string name, T value) : Define{std::move(name), integer_literal(+value)} {}

  const std::string& name() const { return name_; }
  const std::string& tokens() const { return tokens_; }

 private:
  template <class T>
  static std::string integer_literal(T value) {
    if constexpr (std::is_signed_v<T>)
      return signed_literal(value);
    else
      return unsigned_literal(value, sizeof(T) > 4);
  }
  static std::string signed_literal(long long value);
  static std::string unsigned_literal(unsigned long long value, bool wide);

  std::string name_;
  std::string tokens_;
};

/// A header held in memory, found by its name before any folder is searched.
struct Header {
  std::string name{};
  std::string text{};
};

struct BuildOptions {
  std::vector<Define> defines{};
  std::vector<std::filesystem::path> include_dirs{};
  std::vector<Header> headers{};
  /// Options for the OpenCL compiler, such as "-cl-std=CL2.0". An element may hold several, with
  /// double quotes as for `clBuildProgram`.
  std::vector<std::string> flags{};
};

}  // namespace weft
