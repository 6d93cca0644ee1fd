// The README and docs/: their samples compile, and their links lead somewhere.
#include <algorithm>
#include <cctype>
#include <sstream>

#include <fmt/core.h>

#include "support/device.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

struct Sample {
  std::string language;
  std::size_t line = 0;
  std::string text{};
};

struct Page {
  fs::path path;
  std::vector<Sample> samples{};
  /// The lines outside all fences.
  std::vector<std::string> prose{};
};

Page read_page(const fs::path& path) {
  Page page{path};
  std::istringstream lines{read_text(path)};
  bool is_fenced = false;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with("```")) {
      is_fenced = !is_fenced;
      if (is_fenced) page.samples.push_back({line.substr(3), number + 1});
    } else if (is_fenced) {
      page.samples.back().text += line + '\n';
    } else {
      page.prose.push_back(line);
    }
  }
  return page;
}

std::vector<Page> manual() {
  std::vector<Page> pages{read_page(source_dir() / "README.md"),
                          read_page(source_dir() / "CONTRIBUTING.md")};
  for (const auto& entry : fs::recursive_directory_iterator{source_dir() / "docs"}) {
    if (entry.path().extension() == ".md") pages.push_back(read_page(entry.path()));
  }
  return pages;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

/// Whether it is taken from a file that other tests build and run.
bool is_excerpt(const Sample& sample) {
  static const std::string built = [] {
    std::string all;
    for (const char* folder : {"examples", "tests/consumer", "tests/interop"}) {
      for (const auto& entry : fs::recursive_directory_iterator{source_dir() / folder}) {
        if (entry.is_regular_file()) all += read_text(entry.path());
      }
    }
    return without_spaces(std::move(all));
  }();
  return built.find(without_spaces(sample.text)) != std::string::npos;
}

/// As a function's body, with its `#include` lines ahead, among what surroundings.hpp declares.
std::string as_function(const Page& page, const Sample& sample) {
  std::string includes, body;
  std::istringstream lines{sample.text};
  for (std::string line; std::getline(lines, line); body += '\n') {
    if (line.starts_with("#include")) {
      includes += line + '\n';
    } else {
      body += line;
    }
  }
  return fmt::format("{}namespace manual::{}_page {{ void at_{}() {{\n#line {} \"{}\"\n{}}} }}\n",
                     includes, page.path.stem().string(), sample.line, sample.line,
                     page.path.filename().string(), body);
}

/// The name that links give a heading.
std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const char c : heading.substr(heading.find(' ') + 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == ' ' || c == '-') anchor += '-';
    if (std::isalnum(byte) != 0 || c == '_') anchor += static_cast<char>(std::tolower(byte));
  }
  return anchor;
}

bool leads_somewhere(const Page& page, const std::string& link) {
  const std::size_t mark = link.find('#');
  const fs::path target = mark == 0 ? page.path : page.path.parent_path() / link.substr(0, mark);
  if (!fs::exists(target)) return false;
  return mark == std::string::npos ||
         std::ranges::any_of(read_page(target).prose, [&](const std::string& line) {
           return line.starts_with('#') && anchor_of(line) == link.substr(mark + 1);
         });
}

}  // namespace

TEST_CASE("every sample of code in the manual compiles") {
  const Queue queue = make_queue();
  std::string fragments = "#include \"surroundings.hpp\"\n";
  for (const Page& page : manual()) {
    for (const Sample& sample : page.samples) {
      INFO(page.path.string(), ":", sample.line);
      // Commands, and what they print.
      if (sample.language.empty() || sample.language == "sh") continue;
      if (sample.language == "opencl") {
        CHECK_FALSE(queue.context().build(sample.text).signatures().empty());
      } else if (!is_excerpt(sample)) {
        REQUIRE_MESSAGE(sample.language == "cpp", "take it from a file that a test runs");
        fragments += as_function(page, sample);
      }
    }
  }
  CHECK_CONTAINS(fragments, "manual::api_page", "manual::gemm_page");

  const TempDir folder;
  const Outcome compiled =
      run({WEFT_CXX, "-std=c++20", "-fsyntax-only", "-I", source_dir() / "include", "-I",
           source_dir() / "tests/examples", folder.write("samples.cpp", fragments)});
  CHECK_MESSAGE(compiled.status == 0, compiled.err);
}

TEST_CASE("every link in the manual leads to a file and a heading") {
  std::vector<Page> pages = manual();
  pages.push_back(read_page(source_dir() / "CHANGELOG.md"));
  std::size_t links = 0;
  for (const Page& page : pages) {
    for (const std::string& line : page.prose) {
      for (auto at = line.find("]("); at != std::string::npos; at = line.find("](", at + 1)) {
        const std::string link = line.substr(at + 2, line.find(')', at) - at - 2);
        if (link.starts_with("https:")) continue;
        CHECK_MESSAGE(leads_somewhere(page, link), page.path.string(), ": ", link);
        ++links;
      }
    }
  }
  CHECK(links > 0);
}

}  // namespace weft::test
