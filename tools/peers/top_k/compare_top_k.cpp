#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include <weft/ops/top_k.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

Answer largest_of_rows(std::size_t rows, std::size_t columns, std::size_t k) {
  const std::vector<float> all = input(Operand::a, rows * columns);
  std::vector<float> largest(rows * k);
  for (std::size_t row = 0; row < rows; ++row) {
    const float* from = all.data() + row * columns;
    float* to = largest.data() + row * k;
    std::partial_sort_copy(from, from + columns, to, to + k, std::greater{});
  }
  return {largest.size(), [largest](std::size_t index) {
            return Answer::Entry{largest[index], 0};
          }};
}

}  // namespace

// The job is {rows, columns, k}: the k largest of each row of a, in order, with 64-bit indices. The
// sizes are those of sampling from Llama 3's vocabulary.
void compare_top_k(Session& session) {
  constexpr std::size_t rows = 64, columns = 128'256, k = 50;
  weft::Queue& queue = session.queue;
  const Answer answer = largest_of_rows(rows, columns, k);
  const DeviceData data{queue, rows * columns, 0, answer.count};
  const weft::View x{data.a, {rows, columns}}, values{data.c, {rows, k}};
  const weft::View indices{weft::Buffer<std::int64_t>{queue.context(), answer.count}, {rows, k}};

  Race race;
  race.enter("Weft", data.contender(queue, [&] { weft::top_k(queue, x, values, indices); }),
             answer);
  session.invite(race, answer, {"top_k", {rows, columns, k}});
  report(session, race, fmt::format("top {} of {}x{}", k, rows, columns),
         session.on_gpu() ? Target{"PyTorch", 1} : Target{});
}

}  // namespace peers
