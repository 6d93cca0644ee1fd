#include "tuning/migration.hpp"

#include <array>
#include <utility>

namespace weft::tuning {
namespace {

constexpr std::array renamings{
    std::pair{"k_parts", "k_splits"}, std::pair{"key_parts", "key_splits"},
    std::pair{"slab_depth", "k_tile_depth"}, std::pair{"lanes", "vector_width"}};

/// One size of each tiling in a table of version 1. Zeros fill up the rows that it did not have.
struct Column {
  std::string_view kernel, name;
  std::array<std::int64_t, 8> rows;
};

// conv2d/hopper had two tables, and the problem chose between them. A plan reads only one's names.
constexpr std::array columns{
    Column{"gemm/hopper", "tile_m", {128, 128, 128, 128, 64, 64, 64, 64}},
    Column{"gemm/hopper", "tile_n", {256, 192, 128, 64, 256, 128, 64, 32}},
    Column{"gemm/hopper", "tile_k", {64, 64, 64, 64, 64, 64, 64, 64}},
    Column{"gemm/mma", "tile_m", {128, 64, 64, 32, 16}},
    Column{"gemm/mma", "tile_n", {128, 128, 64, 64, 64}},
    Column{"gemm/mma", "tile_k", {32, 64, 64, 64, 64}},
    Column{"gemm/nvidia", "tile_m", {128, 64, 64, 32, 32}},
    Column{"gemm/nvidia", "tile_n", {256, 128, 64, 64, 32}},
    Column{"gemm/nvidia", "tile_k", {8, 8, 16, 16, 16}},
    Column{"gemm/portable", "tile_m", {128, 64, 64, 32, 32, 32, 16}},
    Column{"gemm/portable", "tile_n", {64, 128, 64, 64, 32, 64, 16}},
    Column{"gemm/portable", "tile_k", {16, 8, 16, 16, 16, 8, 8}},
    Column{"conv2d/hopper", "tile_pixels", {128, 128, 192, 192, 64, 128}},
    Column{"conv2d/hopper", "tile_filters", {128, 256, 128, 64, 64, 32}},
    Column{"conv2d/hopper", "halo_pixels", {192, 128, 192, 64}},
    Column{"conv2d/hopper", "halo_filters", {128, 128, 64, 64}},
    Column{"conv2d/mma", "tile_pixels", {96, 160, 64, 128}},
    Column{"conv2d/mma", "tile_filters", {128, 64, 64, 32}},
    Column{"conv2d/portable", "tile_pixels", {64, 128, 128, 64, 128, 128, 32}},
    Column{"conv2d/portable", "tile_filters", {128, 64, 64, 64, 32, 16, 32}},
    Column{"conv2d/portable", "tile_depth", {16, 16, 8, 16, 8, 8, 8}},
};

}  // namespace

void migrate_from_version_1(Record& record) {
  const bool is_of_the_suite = record.key.kernel.find('/') != std::string::npos;
  if (!is_of_the_suite) return;
  Settings& settings = record.settings;
  for (const auto& [from, to] : renamings) {
    if (const auto old = settings.extract(from)) settings.emplace(to, old.mapped());
  }

  const auto tiling = settings.find("tiling");
  if (tiling == settings.end()) return;
  const auto row = static_cast<std::size_t>(tiling->second);
  for (const auto& [kernel, name, rows] : columns) {
    if (kernel != record.key.kernel || row >= rows.size() || rows.at(row) == 0) continue;
    settings.emplace(name, rows.at(row));
    settings.erase("tiling");
  }
}

}  // namespace weft::tuning
