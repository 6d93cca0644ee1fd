// The host's side of cl_kernels/common/hopper_proof.cl.
#include <bit>
#include <cstdint>
#include <vector>

#include <fmt/core.h>
#include <weft/queue.hpp>

#include "base/embedded.hpp"
#include "ops/common/nvidia/nvidia.hpp"

namespace weft::ops::nvidia {
namespace {

constexpr std::size_t rows = 128;
constexpr std::size_t side = 64;
constexpr std::size_t group_items = 384;
constexpr std::size_t map_bytes = 2 * 128;

/// From -2 to 2, in no pattern that a wrong layout could keep. bf16 holds all sums of their
/// products exactly.
int entry(std::size_t index) {
  return static_cast<int>((index * index * 2654435761U >> 13) % 5) - 2;
}

std::uint16_t to_bf16(int value) {
  return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16);
}

float from_bf16(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

/// A and then B.
std::vector<std::uint16_t> make_operands() {
  std::vector<std::uint16_t> operands((rows + side) * side);
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = to_bf16(entry(i));
  return operands;
}

void check_product(const std::vector<std::uint16_t>& product) {
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      int sum = 0;
      for (std::size_t k = 0; k < side; ++k)
        sum += entry(i * side + k) * entry((rows + k) * side + j);
      const float found = from_bf16(product[i * side + j]);
      if (found == static_cast<float>(sum)) continue;
      throw Error{fmt::format("entry {}, {} of the product is {}, not {}", i, j, found, sum)};
    }
  }
}

}  // namespace

void prove_hopper(const Context& context, const Device& device) {
  const std::string path = "weft/common/hopper_proof.cl";
  const Source source{std::string{base::embedded_file(path).value()}, path};
  const Kernel kernel =
      hopper.build(context, device, source, {.flags = {"-w"}}).kernel("hopper_proof");
  hopper.adapt(kernel);

  // The application's queue may be waiting for something that the application does next.
  Queue queue{context, device};
  constexpr std::uint16_t nan = 0x7fc0;
  const auto product = queue.upload(std::vector(rows * side, nan));
  const Buffer<std::uint32_t> maps{context, map_bytes / 4};
  queue.launch(kernel, Grid{1}, Block{group_items}, queue.upload(make_operands()), product, maps);
  check_product(queue.download(product));
}

}  // namespace weft::ops::nvidia
