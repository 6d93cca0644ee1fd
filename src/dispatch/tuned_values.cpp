#include "dispatch/tuned_values.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "tuning/library.hpp"

namespace weft::dispatch {
namespace {

/// As "f32[1024x512]". A star marks a dimension that is dense, unless it is the last.
std::string class_of(const Operand& operand) {
  const Layout& layout = operand.layout;
  std::string sizes;
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    const bool is_marked =
        i + 1 < layout.shape.rank() && layout.shape[i] > 1 && layout.strides[i] == 1;
    sizes += fmt::format("{}{}{}", i == 0 ? "" : "x", tuning::size_class(layout.shape[i]),
                         is_marked ? "*" : "");
  }
  return fmt::format("{}[{}]", to_string(operand.type), sizes);
}

}  // namespace

tuning::Key tuning_key_of(const Operation& operation, const Variant& variant,
                          const Problem& problem) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    if (problem.operands[i].is_given())
      words.push_back(fmt::format("{}={}", operation.operands[i], class_of(problem.operands[i])));
  }
  std::span<const std::int64_t> options = problem.options.words();
  while (!options.empty() && options.back() == 0) options = options.first(options.size() - 1);
  const auto spell = [](std::int64_t option) { return std::to_string(option); };
  if (!options.empty()) words.push_back(fmt::format("({})", base::join(options, ",", spell)));
  for (const CodeRef& part : problem.code) {
    if (part.code) words.push_back(fmt::format("@{:.8}", base::digest(part.code->text)));
  }
  return {fmt::format("{}/{}", operation.name, variant.name), base::join(words, " ")};
}

TunedValues::Records TunedValues::find(const Queue& queue, const tuning::Key& key) {
  constexpr std::size_t capacity = 4096;
  const std::size_t device = runtime::core_of(queue.context())->index_of(queue.device());
  const std::string name = fmt::format("{} {} {}", device, key.kernel, key.shape_class);
  std::unique_lock lock{mutex_};
  if (const Records* found = records_.find(name)) return *found;
  lock.unlock();
  auto records = std::make_shared<const std::vector<tuning::Record>>(
      tuning::Library::of(queue.context()).find(queue.device().info(), key));
  lock.lock();
  records_.insert(name, records);
  records_.shrink_to(capacity);
  return records;
}

void TunedValues::forget() {
  const std::lock_guard lock{mutex_};
  records_.shrink_to(0);
}

}  // namespace weft::dispatch
