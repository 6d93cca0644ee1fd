#include "operations.hpp"

#include <algorithm>
#include <utility>

#include "output.hpp"

namespace weft::cli {

std::vector<suite::OperationInfo> choose_operations(const std::string& name,
                                                    const std::string& variant) {
  const auto lacks_variant = [&](const suite::OperationInfo& operation) {
    return !variant.empty() && std::ranges::count(operation.variants, variant) == 0;
  };
  std::vector<suite::OperationInfo> all = suite::operations();
  if (name.empty()) {
    std::erase_if(all, lacks_variant);
    if (all.empty()) throw UsageError{fmt::format("no operation has a variant '{}'", variant)};
    return all;
  }
  const auto found = std::ranges::find(all, name, &suite::OperationInfo::name);
  if (found == all.end()) {
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), &suite::OperationInfo::name);
    throw UsageError{fmt::format("the suite has no operation '{}'", name),
                     "its operations are: " + comma_list(names)};
  }
  if (lacks_variant(*found)) {
    throw UsageError{fmt::format("{} has no variant '{}'", name, variant),
                     "its variants are: " + comma_list(found->variants)};
  }
  return {*found};
}

Scalar parse_dtype(std::string_view name) {
  if (const auto scalar = parse_scalar(name)) return *scalar;
  throw UsageError{fmt::format("--dtype: '{}' is no type", name),
                   "the types are f16, bf16, f32, f64, i8 to i64 and u8 to u64; the suite's "
                   "weights may be q8_0, q4_0, q4_k or q6_k"};
}

void BenchmarkOptions::add_to(Command& command, const std::string& variant_help,
                              const std::string& settings_help) {
  command.option("--shape", shape, "AxBxC", "The problem's size, such as MxNxK for gemm")
      .option(
          "--dtype", dtype, "TYPE",
          "The element type (default: f32, where that suits), or the weights' format, such as q4_0")
      .option("--form", form, "NAME", "Another benchmark of the operation, such as causal")
      .option("--variant", variant, "NAME", variant_help)
      .option("--set", settings, "NAME=VALUE", settings_help);
}

bool BenchmarkOptions::is_used() const {
  return shape || dtype || !form.empty() || !variant.empty() || !settings.empty();
}

suite::BenchOptions BenchmarkOptions::parse(const std::string& operation) const {
  suite::BenchOptions options{.form = form, .variant = variant};
  if (dtype) options.weights = parse_quantization(*dtype);
  if (dtype && !options.weights) options.type = parse_dtype(*dtype);
  if (options.weights && operation.empty()) {
    throw UsageError{fmt::format("--dtype {} needs an operation that takes weights", *dtype),
                     "name one, as in 'gemm --dtype q4_0'"};
  }
  if (operation.empty() && (shape || !form.empty() || !variant.empty() || !settings.empty())) {
    throw UsageError{"--shape, --form, --variant and --set need an operation",
                     "name one, as in 'gemm --shape 512x512x512'"};
  }
  if (shape) options.shape = parse_counts(*shape, "--shape");
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos)
      throw UsageError{fmt::format("--set: '{}' is not of the form NAME=VALUE", setting)};
    options.settings[setting.substr(0, equals)] =
        static_cast<std::int64_t>(parse_count(setting.substr(equals + 1), "--set"));
  }
  return options;
}

std::vector<suite::OperationInfo> BenchmarkOptions::operations(const std::string& operation) const {
  std::vector<suite::OperationInfo> chosen = choose_operations(operation, variant);
  const suite::OperationInfo& found = chosen.front();
  if (!form.empty() && std::ranges::count(found.forms, form) == 0) {
    throw UsageError{
        fmt::format("{} has no form '{}'", found.name, form),
        found.forms.empty() ? "leave out --form" : "its forms are: " + comma_list(found.forms)};
  }
  if (shape && std::cmp_not_equal(parse_counts(*shape, "--shape").size(),
                                  std::ranges::count(found.shape_form, 'x') + 1)) {
    throw UsageError{
        fmt::format("{} takes --shape {}, not {}", found.name, found.shape_form, *shape)};
  }
  return chosen;
}

}  // namespace weft::cli
