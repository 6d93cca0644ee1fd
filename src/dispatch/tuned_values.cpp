#include "dispatch/tuned_values.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "tuning/library.hpp"

namespace weft::dispatch {
namespace {

/// As "f32[1024x512]". A star marks a dimension that is dense, unless it is the last.
void append_class(std::string& text, const Operand& operand) {
  const Layout& layout = operand.layout;
  (text += to_string(operand.type)) += '[';
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    if (i > 0) text += 'x';
    text += std::to_string(tuning::size_class(layout.shape[i]));
    if (i + 1 < layout.shape.rank() && layout.shape[i] > 1 && layout.strides[i] == 1) text += '*';
  }
  text += ']';
}

}  // namespace

// Every new problem comes through here, so it appends rather than formats.
tuning::Key choice_key_of(const Operation& operation, const Problem& problem) {
  std::string text;
  text.reserve(200);
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    if (!problem.operands[i].is_given()) continue;
    (text += operation.operands[i]) += '=';
    append_class(text, problem.operands[i]);
    text += ' ';
  }
  const PackedOptions classes = operation.option_classes != nullptr
                                    ? operation.option_classes(problem.options)
                                    : problem.options;
  std::span<const std::int64_t> options = classes.words();
  while (!options.empty() && options.back() == 0) options = options.first(options.size() - 1);
  const auto spell = [](std::int64_t option) { return std::to_string(option); };
  if (!options.empty()) text += '(' + base::join(options, ",", spell) + ") ";
  for (const CodeRef& part : std::span{problem.code}.first<Problem::fused_code>()) {
    if (part.code) text += '@' + base::digest(part.code->text).substr(0, 8) + ' ';
  }
  if (!text.empty()) text.pop_back();
  return {std::string{operation.name}, std::move(text)};
}

tuning::Key tuning_key_of(const Operation& operation, const Variant& variant,
                          const Problem& problem) {
  tuning::Key key = choice_key_of(operation, problem);
  key.kernel.append("/").append(variant.name);
  return key;
}

TunedValues::Records TunedValues::find(const Queue& queue, const tuning::Key& key) {
  constexpr std::size_t capacity = 4096;
  const std::size_t device = runtime::core_of(queue.context())->index_of(queue.device());
  const std::string name = std::to_string(device) + ' ' + key.kernel + ' ' + key.shape_class;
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

const Variant& TunedValues::fastest_variant(const Queue& queue, const Operation& operation,
                                            const Problem& problem, const Variant& by_default,
                                            const FeatureVerdicts& why_off) {
  const Records records = find(queue, choice_key_of(operation, problem));
  // Another GPU's winner could be many times slower here, which other values seldom are.
  const std::string device = tuning::Identity::of(queue.device().info()).device;
  for (const tuning::Record& record : *records) {
    if (record.instead_of != by_default.name || record.where.device != device) continue;
    const auto named = std::ranges::find(operation.variants, record.variant, &Variant::name);
    const std::string why = named == operation.variants.end()
                                ? "there is no such variant"
                                : why_not(**named, problem, queue.device().info(), why_off);
    const base::Logger& log = runtime::core_of(queue.context())->log;
    if (why.empty()) {
      log.info("{}: '{}' was the fastest variant on {}", operation.name, record.variant,
               record.where.device);
      return **named;
    }
    log.info("{}: passing over '{}', the fastest variant on {}: {}", operation.name, record.variant,
             record.where.device, why);
  }
  return by_default;
}

void TunedValues::forget() {
  const std::lock_guard lock{mutex_};
  records_.shrink_to(0);
}

}  // namespace weft::dispatch
