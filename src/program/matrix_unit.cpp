#include "program/matrix_unit.hpp"

#include <bit>
#include <cmath>
#include <vector>

#include <fmt/core.h>
#include <weft/queue.hpp>

#include "base/embedded.hpp"
#include "program/source_frontend.hpp"

namespace weft::program {
namespace {

constexpr MatrixUnit turing{.name = "turing", .lanes = 32, .row_padding = 0, .has_bf16 = false};
constexpr MatrixUnit ampere{
    .name = "ampere", .lanes = 32, .row_padding = 0, .has_tf32 = true, .has_async_copies = true};
constexpr MatrixUnit cdna2{.name = "cdna2", .lanes = 64};
constexpr MatrixUnit cdna{.name = "cdna", .lanes = 64};
constexpr MatrixUnit rdna3{.name = "rdna3", .lanes = 32, .operand_bytes = 1024};
constexpr MatrixUnit rdna4{.name = "rdna4", .lanes = 32};
constexpr MatrixUnit xmx8{.name = "xmx8", .lanes = 8};
constexpr MatrixUnit xmx16{.name = "xmx16", .lanes = 16};

const MatrixUnit* amd_matrix_unit(std::string_view target) {
  if (target == "gfx90a") return &cdna2;
  if (target.starts_with("gfx94") || target.starts_with("gfx95")) return &cdna;
  if (target.starts_with("gfx11")) return &rdna3;
  return target.starts_with("gfx120") ? &rdna4 : nullptr;
}

constexpr std::size_t side = 16;

/// From -2 to 2, in no pattern that a wrong layout could keep. bf16 holds all sums of 16 of their
/// products exactly.
int proof_entry(std::size_t matrix, std::size_t row, std::size_t column) {
  const std::size_t index = (matrix * side + row) * side + column;
  return static_cast<int>((index * index * 2654435761U >> 13) % 5) - 2;
}

/// In f16, A's entries are multiples of the least subnormal, so a unit that flushes those fails.
constexpr float f16_proof_scale = 0x1p-24F;

template <class T>
void append_operands(std::vector<std::uint16_t>& operands, float scale_of_a) {
  for (std::size_t i = 0; i < 3 * side * side; ++i) {
    const std::size_t matrix = i / side / side, row = i / side % side, column = i % side;
    const int entry = matrix < 2 ? proof_entry(matrix, row, column) : proof_entry(1, column, row);
    const T value{static_cast<float>(entry) * (matrix == 0 ? scale_of_a : 1)};
    operands.push_back(std::bit_cast<std::uint16_t>(value));
  }
}

int proof_result(std::size_t row, std::size_t column) {
  int result = 0;
  for (std::size_t j = 0; j < side; ++j) {
    int first = 0;
    for (std::size_t k = 0; k < side; ++k) first += proof_entry(0, row, k) * proof_entry(1, k, j);
    result += first * (proof_entry(1, j, column) + 1);
  }
  return result;
}

void prove_own_unit(const Context& context, const Device& device) {
  prove_matrix_unit(context, device, *find_matrix_unit(device.info()));
}

std::string setting_against_matrix_unit(const Context& context) {
  return setting_against(context, "WEFT_MATRIX_UNITS");
}

}  // namespace

const MatrixUnit* find_matrix_unit(const DeviceInfo& device) {
  if (device.inline_ptx) {
    if (device.compute_capability >= Version{8, 0}) return &ampere;
    return device.compute_capability == Version{7, 5} ? &turing : nullptr;
  }
  if (device.has_extension("cl_intel_subgroup_matrix_multiply_accumulate") &&
      !device.sub_group_sizes.empty()) {
    const std::size_t least = device.sub_group_sizes.front();
    return least == 8 ? &xmx8 : least == 16 ? &xmx16 : nullptr;
  }
  // RDNA can also be made to run waves of 64.
  const MatrixUnit* unit = amd_matrix_unit(device.architecture);
  return unit != nullptr && unit->lanes == device.warp_width ? unit : nullptr;
}

constinit const Feature matrix_unit{.name = "the matrix unit",
                                    .turned_off_by = setting_against_matrix_unit,
                                    .prove = prove_own_unit};

std::vector<std::uint16_t> matrix_proof_operands() {
  std::vector<std::uint16_t> operands;
  append_operands<Half>(operands, f16_proof_scale);
  append_operands<BFloat16>(operands, 1);
  return operands;
}

void check_matrix_proof(std::span<const float> results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::size_t row = i / side % side, column = i % side;
    const bool is_f16 = i < side * side;
    const float scale = is_f16 ? f16_proof_scale : 1;
    const float expected = static_cast<float>(proof_result(row, column)) * scale;
    // RDNA 3 can be a last bit off even on small integers. A fault moves a result by a whole one.
    if (std::abs(results[i] - expected) < scale / 2) continue;
    throw Error{fmt::format("entry {}, {} of a product in {} is {}, not {}", row, column,
                            is_f16 ? "f16" : "bf16", results[i], expected)};
  }
}

void prove_matrix_unit(const Context& context, const Device& device, const MatrixUnit& unit) {
  const std::string path = "weft/common/matrix/proof.cl";
  const Source source{std::string{base::embedded_file(path).value()}, path};
  const SourceFrontend frontend{source, {.defines = {unit.define()}, .flags = {"-w"}}};
  const Kernel kernel = build_for(context, device, frontend).kernel("matrix_proof");

  // The application's queue may be waiting for something that the application does next.
  Queue queue{context, device};
  const auto operands = queue.upload(matrix_proof_operands());
  const auto results = queue.upload(std::vector(2 * side * side, 0.5F));
  queue.launch(kernel, Grid{1}, Block{2 * unit.lanes}, operands, results);
  check_matrix_proof(queue.download(results));
}

bool uses_matrix_unit(std::string_view text) {
  return text.find("WEFT_PROVED_MATRIX_UNIT") != std::string_view::npos;
}

BuildOptions with_matrix_unit(BuildOptions options, const Context& context, const Device& device) {
  const MatrixUnit* unit = find_matrix_unit(device.info());
  if (unit != nullptr && why_off(matrix_unit, context, device).empty())
    options.defines.emplace_back("WEFT_PROVED_MATRIX_UNIT", unit->name);
  return options;
}

}  // namespace weft::program
