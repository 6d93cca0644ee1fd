#include "llm/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "llm/reading.hpp"

namespace llm {
namespace {

using weft::FileError;

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

/// The format's own limit.
constexpr std::uint64_t max_header_size = 100'000'000;
constexpr const char* damage_advice = "the file is damaged or incomplete: download it again";

weft::Scalar type_of(const std::string& name, const Json& dtype) {
  if (dtype == "F32") return weft::Scalar::f32;
  if (dtype == "F16") return weft::Scalar::f16;
  if (dtype == "BF16") return weft::Scalar::bf16;
  throw FileError{fmt::format("the 'dtype' of '{}' is {}, and only F32, F16 and BF16 can be read",
                              name, describe(dtype))};
}

weft::Shape sizes_of(const std::string& name, Json& entry, const char* key) {
  const Json& list = entry[key];
  if (!list.is_array() || list.size() > weft::Shape::max_rank ||
      !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number_unsigned))) {
    throw FileError{fmt::format("the '{}' of '{}' is not a list of up to {} whole numbers", key,
                                name, weft::Shape::max_rank)};
  }
  return weft::Shape{list.get<std::vector<std::size_t>>()};
}

/// It divides, since a product could overflow.
bool has_right_size(const StoredTensor& tensor) {
  if (std::ranges::count(tensor.shape, 0U) > 0) return tensor.size == 0;
  std::uint64_t rest = tensor.size;
  for (const std::size_t size : tensor.shape) {
    if (rest % size != 0) return false;
    rest /= size;
  }
  return rest == weft::size_of(tensor.type);
}

StoredTensor tensor_of(const std::string& name, Json& entry, std::uint64_t data_start,
                       std::uint64_t data_size) {
  if (!entry.is_object())
    throw FileError{fmt::format("'{}' is {}, not a tensor", name, describe(entry))};
  const weft::Shape range = sizes_of(name, entry, "data_offsets");
  if (range.rank() != 2 || range[0] > range[1])
    throw FileError{fmt::format("the 'data_offsets' of '{}' are not a start and an end", name)};
  if (range[1] > data_size) {
    throw FileError{fmt::format("'{}' ends at byte {} of the data, but the file has only {}", name,
                                range[1], data_size),
                    damage_advice};
  }
  const StoredTensor tensor{type_of(name, entry["dtype"]), sizes_of(name, entry, "shape"),
                            data_start + range[0], range[1] - range[0]};
  if (!has_right_size(tensor)) {
    throw FileError{fmt::format("'{}' is {} of {}, which does not make its {} bytes", name,
                                to_string(tensor.shape), to_string(tensor.type), tensor.size)};
  }
  return tensor;
}

void require_no_gap_or_overlap(const std::map<std::string, StoredTensor>& tensors,
                               std::uint64_t data_start, std::uint64_t file_size) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges{{file_size, file_size}};
  for (const auto& [name, tensor] : tensors)
    ranges.emplace_back(tensor.offset, tensor.offset + tensor.size);
  std::ranges::sort(ranges);
  std::uint64_t reached = data_start;
  for (const auto& [start, end] : ranges) {
    if (start != reached) {
      throw FileError{fmt::format("byte {} belongs to {}", std::min(start, reached),
                                  start < reached ? "two tensors" : "no tensor"),
                      damage_advice};
    }
    reached = end;
  }
}

}  // namespace

std::map<std::string, StoredTensor> list_safetensors(std::istream& file) {
  const auto file_size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
  std::uint64_t header_size = 0;
  if (!file.seekg(0).read(reinterpret_cast<char*>(&header_size), sizeof header_size))
    throw FileError{"it is too short to have a header", damage_advice};
  if (header_size > std::min(file_size - sizeof header_size, max_header_size)) {
    throw FileError{fmt::format("its header cannot have {} bytes: the file has {}, and the limit "
                                "is {}",
                                header_size, file_size, max_header_size),
                    damage_advice};
  }
  std::string text(header_size, '\0');
  file.read(text.data(), std::ssize(text));
  Json header = parse_object(text);
  header.erase("__metadata__");

  const std::uint64_t data_start = sizeof header_size + header_size;
  std::map<std::string, StoredTensor> tensors;
  for (auto& [name, entry] : header.get_ref<Json::object_t&>())
    tensors.emplace(name, tensor_of(name, entry, data_start, file_size - data_start));
  require_no_gap_or_overlap(tensors, data_start, file_size);
  return tensors;
}

std::string format_safetensors(const std::string& name, const weft::Shape& shape,
                               std::span<const float> numbers) {
  const Json entry{{"dtype", "F32"},
                   {"shape", std::vector(shape.begin(), shape.end())},
                   {"data_offsets", {0, numbers.size_bytes()}}};
  std::string header = Json{{name, entry}}.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');  // This aligns the numbers.
  const std::uint64_t header_size = header.size();
  return std::string{reinterpret_cast<const char*>(&header_size), sizeof header_size}
      .append(header)
      .append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
}

}  // namespace llm
