// The cases of breadth-first search, and the serial search that verifies them.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "ops/bfs/bfs.hpp"
#include "verify/common/csr.hpp"

namespace weft::verify::bfs {
namespace {

using namespace ops::bfs;

std::vector<std::int32_t> search_serially(std::span<const HostArray> operands, std::size_t source) {
  const HostArray& offsets = operands[csr::offsets_operand];
  std::vector<std::int32_t> levels(operands[levels_operand].operand().layout.count(), -1);
  std::vector<std::size_t> reached{source};
  levels[source] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const std::size_t from = reached[next];
    const std::size_t end = csr::integer_at(offsets, from + 1);
    for (std::size_t edge = csr::integer_at(offsets, from); edge < end; ++edge) {
      const std::size_t to = csr::integer_at(operands[csr::indices_operand], edge);
      if (levels[to] >= 0) continue;
      levels[to] = levels[from] + 1;
      reached.push_back(to);
    }
  }
  return levels;
}

Case search_case(const csr::Pattern& pattern, std::size_t source, bool has_gaps = false) {
  const Scalar offset_type =
      std::in_range<std::int32_t>(pattern.entries()) ? Scalar::i32 : Scalar::i64;
  Case made = csr::case_of(pattern, offset_type, Scalar::i32, has_gaps);
  made.problem.operands[levels_operand] = {
      Scalar::i32, has_gaps ? Layout{{pattern.rows}, {3}, 5} : Layout::packed({pattern.rows})};
  made.scalars = {source};
  // Poison would look like a vertex that is not reached.
  made.reads_outputs = true;
  made.description += fmt::format(", from {}{}", source, has_gaps ? ", with gaps" : "");
  return made;
}

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const auto source = static_cast<std::size_t>(test_case.scalars[source_scalar].real());
  const std::vector<std::int32_t> expected = search_serially(before, source);
  const HostArray& levels = after[levels_operand];
  const std::size_t stride = levels.operand().layout.strides[0];
  for (std::size_t vertex = 0; vertex < expected.size(); ++vertex) {
    const std::int32_t found = levels.data<std::int32_t>()[vertex * stride];
    if (found != expected[vertex])
      return fmt::format("levels[{}] is {}, but should be {}", vertex, found, expected[vertex]);
  }
  return {};
}

std::vector<Case> contract_cases() {
  return {
      search_case(csr::listed({{1, 0}}, 1), 0),
      search_case(csr::listed({{1, 1}}, 1), 0),
      search_case(csr::listed({{5, 0}, {4, 2}}, 9), 2),
      search_case(csr::chain(60), 17, true),
      search_case(csr::power_law(1000, 8), 999),
      // A hub, rows of whole pieces, and many vertices that lead nowhere or cannot be reached.
      search_case(csr::listed({{1, 1001}, {20, piece_edges}, {700, 1}, {900, 0}}, 1621), 0, true),
      // More levels than one launch walks, and more wide ones than one readback covers.
      search_case(csr::chain(50'000), 3),
      search_case(csr::listed({{200'000, 2}}, 200'000), 1, true),
      search_case(csr::power_law(100'003, 12), 1),
  };
}

Case bench_case(const Benchmark& asked) {
  const std::size_t vertices = asked.shape[0];
  if (vertices == 0) throw InvalidArgument{"bfs needs a vertex to start from"};
  Case made = search_case(asked.form == "chain"     ? csr::chain(vertices)
                          : asked.form == "regular" ? csr::regular(vertices, asked.shape[1])
                                                    : csr::power_law(vertices, asked.shape[1]),
                          vertices / 2);
  made.problem.operands[levels_operand].type = asked.type;
  return made;
}

/// For a search that reaches every vertex.
Cost cost(const dispatch::Problem& problem) {
  const auto vertices = static_cast<double>(csr::Sizes{problem}.rows);
  return {0, csr::structure_bytes(problem) + sizeof(std::int32_t) * vertices};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 20 : 22);
  return {std::min(wanted, std::bit_floor(device.global_memory_bytes / 1024)), 16};
}

constexpr std::array<std::string_view, 2> forms{"regular", "chain"};

}  // namespace

extern constinit const Contract contract{.operation = ops::bfs_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "VERTICESxDEGREE",
                                         .default_shape = default_shape,
                                         .default_type = Scalar::i32,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::bfs
