#include "dispatch/plan_key.hpp"

#include <bit>

namespace weft::dispatch {
namespace {

struct OptionWords {
  PackedOptions::Words words{};
  PackedOptions::Words& fields() { return words; }
};

}  // namespace

PackedKey PackedKey::of(const PlanKey& key, Room& room) {
  std::pmr::vector<std::size_t> words{&room.memory};
  words.reserve(room.words.size());
  for (const void* address : std::array<const void*, 3>{key.operation, key.variant, key.device})
    words.push_back(reinterpret_cast<std::size_t>(address));
  for (const auto& [type, layout] : key.problem.operands) {
    words.push_back(static_cast<std::size_t>(type) * (Shape::max_rank + 1) + layout.shape.rank());
    if (type == Scalar::opaque) continue;
    words.push_back(layout.offset);
    words.insert(words.end(), layout.shape.begin(), layout.shape.end());
    words.insert(words.end(), layout.strides.begin(), layout.strides.end());
  }
  for (const std::int64_t word : key.problem.options.words())
    words.push_back(static_cast<std::size_t>(word));

  std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::size_t)});
  for (const CodeRef& part : key.problem.code) hash = 31 * hash + (part.code ? part.code->hash : 0);
  return {hash, std::move(words), key.problem.code, key.settings};
}

PackedKey PackedKey::kept() const {
  return {hash, {words, std::pmr::new_delete_resource()}, code, settings};
}

PlanKey PackedKey::unpacked() const {
  auto next = words.begin();
  const auto take_shape = [&](std::size_t rank) {
    const std::span<const std::size_t> sizes{next, rank};
    next += std::ssize(sizes);
    return Shape{sizes};
  };
  PlanKey key{.operation = std::bit_cast<const Operation*>(*next++),
              .variant = std::bit_cast<const Variant*>(*next++),
              .device = std::bit_cast<cl_device_id>(*next++),
              .problem = {.code = code},
              .settings = settings};
  for (auto& [type, layout] : key.problem.operands) {
    const std::size_t rank = *next % (Shape::max_rank + 1);
    type = static_cast<Scalar>(*next++ / (Shape::max_rank + 1));
    if (type == Scalar::opaque) continue;
    layout.offset = *next++;
    layout.shape = take_shape(rank);
    layout.strides = take_shape(rank);
  }
  OptionWords options;
  for (std::int64_t& word : options.words) word = static_cast<std::int64_t>(*next++);
  key.problem.options = options;
  return key;
}

}  // namespace weft::dispatch
