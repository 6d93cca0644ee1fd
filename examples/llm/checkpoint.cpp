#include "llm/checkpoint.hpp"

#include <istream>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "llm/reading.hpp"

namespace llm {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> shards_in(std::istream& index) {
  Json json = parse_object(index);
  if (!json["weight_map"].is_object()) throw weft::FileError{"it has no 'weight_map'"};
  std::set<fs::path> shards;
  for (const Json& name : json["weight_map"]) {
    const fs::path shard = name.is_string() ? name.get<std::string>() : "";
    if (shard.empty() || shard != shard.filename())
      throw weft::FileError{describe(name) + " does not name a file in the same folder"};
    shards.insert(shard);
  }
  return shards;
}

std::set<fs::path> tensor_files(const fs::path& folder) {
  const fs::path whole = "model.safetensors", index = folder / "model.safetensors.index.json";
  if (fs::exists(folder / whole) || !fs::exists(index)) return {whole};
  return read_file(index, shards_in);
}

}  // namespace

Checkpoint::Checkpoint(fs::path folder) : folder_{std::move(folder)} {
  for (const fs::path& file : tensor_files(folder_)) {
    for (const auto& [name, tensor] : read_file(folder_ / file, list_safetensors)) {
      if (tensors_.emplace(name, Place{folder_ / file, tensor}).second) continue;
      throw weft::FileError{fmt::format("'{}' is in both {} and {}", name,
                                        tensors_.at(name).file.string(), file.string())};
    }
  }
}

weft::View Checkpoint::take(weft::Queue& queue, const std::string& name, const weft::Shape& shape) {
  const auto place = tensors_.extract(name);
  if (!place) throw weft::FileError{fmt::format("{} has no tensor '{}'", folder_.string(), name)};
  const StoredTensor& tensor = place.mapped().tensor;
  return read_file(place.mapped().file, [&](std::istream& file) {
    if (tensor.shape != shape) {
      throw weft::FileError{fmt::format("'{}' is {}, but config.json makes it {}", name,
                                        to_string(tensor.shape), to_string(shape))};
    }
    std::vector<char> bytes(tensor.size);
    file.seekg(static_cast<std::streamoff>(tensor.offset));
    if (!file.read(bytes.data(), std::ssize(bytes)))
      throw weft::FileError{fmt::format("'{}' cannot be read", name)};
    return weft::View{queue.upload(bytes).as(weft::Type::of(tensor.type)), shape};
  });
}

void Checkpoint::require_all_taken() const {
  for (const auto& [name, place] : tensors_) {
    // Old files repeat there what config.json says.
    if (name.ends_with(".rotary_emb.inv_freq")) continue;
    throw weft::FileError{fmt::format("{}: the decoder of config.json has no use for '{}'",
                                      place.file.string(), name)};
  }
}

}  // namespace llm
