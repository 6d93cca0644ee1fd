#include "source/flags.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/text.hpp"
#include "source/lexer.hpp"

namespace weft::source {
namespace {

/// The flags that the host deals with. Each has a value, joined to it or as the next element.
constexpr std::array<std::string_view, 7> host_flags{"-D",      "-U",         "-I",      "-isystem",
                                                     "-iquote", "-idirafter", "-include"};

std::string_view host_flag_of(std::string_view element) {
  const auto found =
      std::ranges::find_if(host_flags, [&](auto flag) { return element.starts_with(flag); });
  return found == host_flags.end() || element.starts_with("-include-") ? "" : *found;
}

std::string_view unquoted(std::string_view path) {
  const bool quoted = path.size() >= 2 && path.front() == '"' && path.back() == '"';
  return quoted ? path.substr(1, path.size() - 2) : path;
}

class OptionSorter {
 public:
  explicit OptionSorter(const BuildOptions& options) {
    sorted_.include_dirs = options.include_dirs;
    for (const Define& define : options.defines) add(define);
    for (const std::string& element : options.flags) add_element(base::trim(element));
    if (!pending_.empty()) {
      throw InvalidArgument{fmt::format("the flag {} has no value", pending_),
                            "join the value to it, or give it as the next element"};
    }
  }

  SortedOptions finish() && {
    sorted_.prelude += includes_;
    for (auto& entry : values_) {
      sorted_.key_parts.push_back({"define " + entry.first, std::move(entry.second)});
    }
    return std::move(sorted_);
  }

 private:
  void add(const Define& define) {
    const std::string name = define.name().substr(0, define.name().find('('));
    // As on a command line the last value holds, and no warning is wanted.
    if (values_.contains(name)) sorted_.prelude += fmt::format("#undef {}\n", name);
    sorted_.prelude += fmt::format("#define {} {}\n", define.name(), define.tokens());
    values_[name] = define.name().substr(name.size()) + define.tokens();
  }

  void add_host_flag(std::string_view flag, std::string_view value) {
    if (flag == "-D") {
      const std::size_t equals = value.find('=');
      add(Define{std::string{value.substr(0, equals)},
                 equals == std::string_view::npos ? "1" : value.substr(equals + 1)});
    } else if (flag == "-U") {
      if (!is_identifier(value)) {
        throw InvalidArgument{fmt::format("-U needs a macro's name, not {}", quote(value))};
      }
      sorted_.prelude += fmt::format("#undef {}\n", value);
      values_[std::string{value}] = "(undefined)";
    } else if (flag == "-include") {
      if (unquoted(value).find_first_of("\"\r\n") != std::string_view::npos) {
        throw InvalidArgument{fmt::format("-include cannot name the file {}", quote(value))};
      }
      includes_ += fmt::format("#include \"{}\"\n", unquoted(value));
    } else {
      sorted_.include_dirs.emplace_back(unquoted(value));
    }
  }

  /// A value of the host's runs to the element's end. Other words are split as the driver would.
  void add_element(std::string_view element) {
    if (element.find('\0') != std::string_view::npos) {
      throw InvalidArgument{fmt::format("the flag {} holds a zero byte", quote(element))};
    }
    while (!element.empty()) {
      if (!pending_.empty()) return add_host_flag(std::exchange(pending_, {}), element);
      // What follows -Xclang and its like belongs to them.
      const bool forwarded =
          !sorted_.driver_flags.empty() && sorted_.driver_flags.back().starts_with("-X");
      pending_ = forwarded ? "" : host_flag_of(element);
      const std::string_view word =
          pending_.empty() ? element.substr(0, element.find_first_of(" \t\r\n\f\v")) : pending_;
      if (pending_.empty()) {
        sorted_.driver_flags.emplace_back(word);
        if (reads_files(word)) sorted_.reading_flag = word;
      }
      element = base::trim(element.substr(word.size()));
    }
  }

  SortedOptions sorted_;
  std::map<std::string, std::string> values_;
  std::string includes_;
  /// A flag whose value is still to come.
  std::string_view pending_;
};

}  // namespace

bool reads_files(std::string_view flag) {
  // A driver may strip quotes, so they can hide any flag.
  constexpr std::array prefixes{"\"",       "@",         "-i",     "--include", "--imacros",
                                "--config", "-X",        "-Wp,",   "-fplugin",  "-fpass-plugin",
                                "-fmodule", "-fprofile", "-mlink", "-load",     "--sysroot"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return flag.starts_with(prefix); });
}

SortedOptions sort_options(const BuildOptions& options) {
  return OptionSorter{options}.finish();
}

}  // namespace weft::source
