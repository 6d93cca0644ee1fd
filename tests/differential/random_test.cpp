// Random kernels, free of undefined behaviour, from source and from modules.
#include "differential/comparison.hpp"

namespace weft::test {
namespace {

class KernelGenerator {
 public:
  explicit KernelGenerator(unsigned seed) : engine_{seed} {}

  std::string kernel(unsigned number) {
    text_ = fmt::format("kernel void random{}(BUFFERS) {{\nBEGIN;\nuint table[8] = {{1, 2, 3}};\n",
                        number);
    for (std::size_t type = 0; type < types.size(); ++type) {
      for (int copy = 0; copy < 2; ++copy) {
        text_ += fmt::format("{0} x{1}_{2} = ANY({0}, {2});\n", types[type].name(), type, copy);
      }
    }
    for (int count = 0; count < 10; ++count) statement(3, false);
    text_ += "done:\nPUT(uint8, vload8(0, table));\n";
    for (std::size_t type = 0; type < types.size(); ++type) {
      text_ += fmt::format("PUT({0}, x{1}_0), PUT({0}, x{1}_1);\n", types[type].name(), type);
    }
    return text_ + "}\n";
  }

 private:
  struct Integer {
    std::string_view lane;
    std::string_view lanes;

    std::string signed_name() const { return std::string{lane} + std::string{lanes}; }
    std::string name() const { return 'u' + signed_name(); }
  };

  static constexpr std::array<Integer, 8> types{{{"char", ""},
                                                 {"short", ""},
                                                 {"int", ""},
                                                 {"long", ""},
                                                 {"char", "4"},
                                                 {"short", "4"},
                                                 {"int", "4"},
                                                 {"long", "4"}}};
  static constexpr std::size_t uint_type = 2;

  std::size_t below(std::size_t count) { return engine_() % count; }
  std::string variable(std::size_t type) { return fmt::format("x{}_{}", type, below(2)); }

  // In a pattern, a, b and c are expressions, T is their type and S its signed twin.
  std::string expression(std::size_t type, int depth) {
    static constexpr std::array patterns{
        "$a + $b",
        "$a - $b",
        "$a ^ $b",
        "$a & $b",
        "$a | ~$b",
        "$1 * $a * $b",
        "$a >> $b",
        "$1 * $a << $b",
        "$a / ($b | ($T)1)",
        "$a % ($b | ($T)1)",
        "$a < $b ? $c : $a",
        "rotate($a, $b)",
        "clz($a)",
        "sub_sat($a, $b)",
        "as_$T(($S)(as_$S($a) >> as_$S($b)))",
        "as_$S($a) > as_$S($b) ? $b : $c",
        "as_$T(($S)(as_$S($a) / (as_$S($b) & ($S)-2 | ($S)2)))",
        "as_$T(max(as_$S($a), as_$S($b)))",
        "convert_$T_sat(convert_$F($a) * 0.75f - convert_$F(as_$S($b)))"};
    const Integer& own = types[type];
    const std::size_t other = type / 4 * 4 + below(4);
    switch (depth == 0 ? below(4) : 4 + below(8)) {
      case 0:
        return fmt::format("({})({})({}u)", own.name(), 'u' + std::string{own.lane},
                           engine_() >> below(32));
      case 1:
      case 2:
      case 3: return variable(type);
      case 4:
        return fmt::format("convert_{}(as_{}({}))", own.name(), types[other].signed_name(),
                           expression(other, depth - 1));
      case 5:
        if (own.lanes.empty())
          return fmt::format("({}).s{}", expression(type + 4, depth - 1), below(4));
        return fmt::format("({})(({}).zx, {}, {}.w)", own.name(), expression(type, depth - 1),
                           expression(type - 4, depth - 1), variable(type));
      default: break;
    }
    const std::map<char, std::string> parts{
        {'a', expression(type, depth - 1)},
        {'b', expression(type, depth - 1)},
        {'c', expression(type, 0)},
        {'T', own.name()},
        {'S', own.signed_name()},
        {'F', "float" + std::string{own.lanes}},
        // Keeps a narrow scalar from being promoted to a signed int.
        {'1', own.lanes.empty() ? "1u" : fmt::format("({})1", own.name())}};
    std::string text;
    for (const char* at = patterns[below(patterns.size())]; *at != '\0'; ++at) {
      text += *at == '$' ? parts.at(*++at) : std::string(1, *at);
    }
    return fmt::format("(({})({}))", own.name(), text);
  }

  std::string condition() {
    const std::size_t type = below(4);
    const std::string left = expression(type, 1);
    return fmt::format("{} {} {}", left, below(2) == 0 ? "<" : ">=", expression(type, 1));
  }

  void block(int depth, bool in_loop) {
    text_ += "{\n";
    for (std::size_t count = 1 + below(3); count > 0; --count) statement(depth - 1, in_loop);
    text_ += "}\n";
  }

  void statement(int depth, bool in_loop) {
    const std::size_t type = below(types.size());
    switch (below(depth == 0 ? 6 : 10)) {
      case 0: {
        const std::string index = expression(uint_type, 1);
        text_ += fmt::format("table[{} & 7] += {};\n", index, variable(uint_type));
        break;
      }
      case 1:
        text_ += fmt::format("{{ {0} t = x{1}_0; x{1}_0 = x{1}_1; x{1}_1 = t; }}\n",
                             types[type].name(), type);
        break;
      case 2:
        text_ += fmt::format("if ({}) ", condition());
        text_ += in_loop ? (below(2) == 0 ? "break;\n" : "continue;\n")
                         : "if (in[9] % 8 == 2) goto done;\n";
        break;
      case 6:
      case 7:
        text_ += fmt::format("if ({}) ", condition());
        block(depth, in_loop);
        text_ += "else ";
        block(depth, in_loop);
        break;
      case 8:
        text_ +=
            fmt::format("for (uint i{0} = 0; i{0} < in[{1}] >> 30; ++i{0}) ", depth, below(16));
        block(depth, true);
        break;
      case 9:
        text_ += fmt::format("switch (in[{}]) {{\n", below(16));
        for (const char* label : {"case 0: ", "case 1: case ~0u: ", "default: "}) {
          text_ += label;
          block(depth, in_loop);
          if (below(3) != 0) text_ += "break;\n";
        }
        text_ += "}\n";
        break;
      default: text_ += variable(type) + " += "; text_ += expression(type, 2) + ";\n";
    }
  }

  std::mt19937 engine_;
  std::string text_;
};

TEST_CASE("modules match their source: random kernels") {
  SKIP_UNLESS(can_make_modules(), no_compilers);
  const unsigned programs = long_form() ? 30 : 1;
  unsigned optimised = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    INFO("seed ", seed);
    KernelGenerator generator{seed};
    std::string text = "#include \"harness.h\"\n";
    for (unsigned number = 0; number < 3; ++number) text += generator.kernel(number);
    const Source source{text};
    const Reference reference{source};
    for (const std::string level : {"-O0", "-O2"}) {
      INFO(level);
      if (can_use_back_end() && (long_form() || level == "-O2")) {
        const Translation own =
            translate(source, {{level}, "1.4", true}, {.include_dirs = {kernels_dir()}});
        REQUIRE_MESSAGE((own.module || level == "-O2"), own.log);
        if (own.module) reference.check(*own.module);
      }
      const Translation translation =
          translate(source, {{level}}, {.include_dirs = {kernels_dir()}});
      REQUIRE_MESSAGE((translation.module || level == "-O2"), translation.log);
      if (!translation.module) continue;
      reference.check(*translation.module);
      optimised += level == "-O2" ? 1U : 0U;
    }
  }
  CHECK_MESSAGE(2 * optimised >= programs, "llvm-spirv refused most of the optimised programs");
}

}  // namespace
}  // namespace weft::test
