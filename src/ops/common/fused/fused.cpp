#include "ops/common/fused/fused.hpp"

#include <fmt/core.h>

#include "base/destroyed_last.hpp"

namespace weft::ops::fused {
namespace {

std::string spelling_of(const Parts& parts) {
  std::string text;
  if (parts.norm) text += fmt::format("norm {};", parts.norm->subtracts_mean);
  if (const auto& epilogue = parts.epilogue) {
    for (const Epilogue::Input input : epilogue->inputs) text += static_cast<char>(input);
    text += fmt::format(" {} {}", epilogue->pair_distance, epilogue->formula.code->text);
  }
  if (const auto& rotary = parts.rotary) {
    text += fmt::format("rotary {} {} {} {} {} {} {}", rotary->rotated.first, rotary->rotated.end,
                        rotary->appended.first, rotary->appended.end,
                        static_cast<int>(rotary->pairing), rotary->pairs, rotary->base);
  }
  return text;
}

struct PartsCode : dispatch::Code {
  explicit PartsCode(Parts given) : Code{spelling_of(given)}, parts{std::move(given)} {}

  Parts parts;
};

}  // namespace

const Parts& parts_of(const dispatch::Problem& problem) {
  static const Parts& none = base::destroyed_last(Parts{});
  const auto& code = problem.code[dispatch::Problem::fused_code].code;
  return code ? static_cast<const PartsCode&>(*code).parts : none;
}

void set_parts(dispatch::Problem& problem, Parts parts) {
  problem.code[dispatch::Problem::fused_code] = {
      std::make_shared<const PartsCode>(std::move(parts))};
}

}  // namespace weft::ops::fused
