#include <algorithm>

#include "source/unit.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

/// A diagnostic at the first `word` of a unit's text, as a driver that ignores #line reports it.
Diagnostic at_word(const source::Unit& unit, std::string_view word) {
  const std::string before = unit.text.substr(0, unit.text.find(word));
  return unit.locate({.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
                      .column = before.size() - (before.rfind('\n') + 1) + 1,
                      .message = "m"});
}

}  // namespace

TEST_CASE("the caret lines up behind tabs and accents, in UTF-8 and in Latin-1") {
  const auto shown = [](const char* text) {
    return to_string(at_word(source::flatten({text, "k.cl"}, {}), "bad"));
  };
  CHECK(shown("\t/* é */ bad") == "k.cl:1:11: error: m\n  \t/* é */ bad\n  \t        ^");
  CHECK(shown("\t/* \xe9 */ bad") == "k.cl:1:10: error: m\n  \t/* ? */ bad\n  \t        ^");
}

TEST_CASE("a long line is cut to a window round the caret") {
  const std::string line = std::string(5000, 'a') + " bad " + std::string(5000, 'b');
  const std::string shown = to_string(at_word(source::flatten(line, {}), "bad"));
  CHECK(shown.size() < 400);
  const std::size_t first = shown.find('\n');
  const std::size_t second = shown.rfind('\n');
  CHECK(shown.find("bad") - first == shown.find('^') - second);
}

TEST_CASE("the user's #line, defines and continued includes keep places right") {
  const source::Unit unit = source::flatten(
      {"#include \\\n\"a.h\"\nafter\n#line 40\nforty\n# 7 \"gen.y\"\n\neight", "k.cl"},
      {.defines = {{"A", 1}, {"B", "value"}}, .headers = {{"a.h", "#line 900\nnine"}}});
  CHECK(to_string(at_word(unit, "value")).starts_with("<defines>:2:11:"));
  CHECK(to_string(at_word(unit, "nine")).starts_with("a.h:900:1:"));
  CHECK(to_string(at_word(unit, "after")).starts_with("k.cl:3:1:"));
  CHECK(to_string(at_word(unit, "forty")).starts_with("k.cl:40:1:"));
  CHECK(to_string(at_word(unit, "eight")) == "gen.y:8:1: error: m\n  eight\n  ^");
}

TEST_CASE("with line markers, a log may follow them or not") {
  // Oclgrind ignores the markers, and calls every text input.cl.
  const source::Unit unit = source::flatten({"#include \"a.h\"\n__LINE__\nbad", "input.cl"},
                                            {.headers = {{"a.h", "\n\nworse"}}});
  const auto followed = source::parse_log("./input.cl:3:1: error: m\nerror: a.h:3:1: m");
  CHECK(unit.locate(followed.at(0)) == at_word(unit, "bad"));
  CHECK(unit.locate(followed.at(1)) == at_word(unit, "worse"));
  CHECK(to_string(at_word(unit, "bad")) == "input.cl:3:1: error: m\n  bad\n  ^");
}

TEST_CASE("an absent header that the driver reaches is reported as one that the host reaches") {
  const source::Unit unit =
      source::flatten({"#ifdef cl_khr_fp64\n#include <x.h>\n#endif", "k"}, {});
  CHECK(at_word(unit, "#error") ==
        source::flatten({"\n#include <x.h>", "k"}, {}).diagnostics.at(0));
}

TEST_CASE("a build error shows its diagnostics, or else the whole log") {
  BuildRecord record{.name = "k.cl", .device = "GPU", .log = "something odd\n"};
  CHECK(std::string{BuildError{record}.what()} == "cannot build 'k.cl' for GPU\nsomething odd");
  record.diagnostics = {
      {.file = "k.cl", .line = 2, .column = 1, .message = "m", .source_line = "x"}};
  CHECK(std::string{BuildError{record}.what()} ==
        "cannot build 'k.cl' for GPU\nk.cl:2:1: error: m\n  x\n  ^");
}

}  // namespace weft::test
