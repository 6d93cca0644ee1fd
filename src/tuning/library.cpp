#include "tuning/library.hpp"

#include <algorithm>
#include <iterator>

#include "base/embedded.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "program/workers.hpp"
#include "tuning/store.hpp"

namespace weft::tuning {
namespace {

bool uses_results(const runtime::ContextCore& context) {
  if (const auto chosen = context.options.tuning.enabled) return *chosen;
  const std::string value = base::environment("WEFT_TUNING").value_or("on");
  const auto is_on = base::parse_switch(value);
  if (!is_on) context.log.warn("WEFT_TUNING is '{}', but must be 'on' or 'off'", value);
  return is_on.value_or(true);
}

}  // namespace

Library::Library(const runtime::ContextCore& context)
    : context_{context}, is_enabled_{uses_results(context)} {
  if (!is_enabled_) return;
  for (const std::filesystem::path& file : context.options.tuning.files) {
    try {
      std::ranges::move(read_exported(file), std::back_inserter(shipped_));
    } catch (const FileError& error) {
      context.log.warn("{}", error.what());
    }
  }
  std::ranges::move(decode_records(base::embedded_file("weft/tuned.json").value()),
                    std::back_inserter(shipped_));
}

const Library& Library::of(const Context& context) {
  runtime::ContextState& state = *context.state();
  std::call_once(state.tuning_made, [&] { state.tuning = std::make_shared<Library>(*state.core); });
  return *static_cast<const Library*>(state.tuning.get());
}

std::vector<Record> Library::find(const DeviceInfo& device, const Key& key) const {
  std::vector<Record> records;
  const cache::Settings& cache = context_.cache.settings();
  try {
    const bool has_folder = is_enabled_ && !cache.directory.empty();
    if (const auto store = has_folder ? Store::find(cache, context_.log) : std::nullopt)
      records = store->records(key);
  } catch (const FileError& error) {
    // Builds warn of the same folder, if it is in use.
    if (!has_warned_.exchange(true)) context_.log.info("no tuned values: {}", error.what());
  }
  std::ranges::copy_if(shipped_, std::back_inserter(records),
                       [&](const Record& record) { return record.key == key; });

  const Identity here = Identity::of(device);
  const auto closeness = [&](const Record& record) { return here.closeness(record.where); };
  std::erase_if(records, [&](const Record& record) { return closeness(record) == 0; });
  std::ranges::stable_sort(records, std::greater{}, closeness);
  return records;
}

Queue make_candidate_queue(const Queue& queue) {
  ContextOptions options = runtime::core_of(queue.context())->options;
  options.cache.enabled = false;
  options.cache.keep_records = false;
  options.tuning.enabled = false;
  options.trace.reset();
  // The others of its batch wait for a candidate that the compiler is stuck on.
  options.workers.timeout = std::min<std::chrono::duration<double>>(
      program::Workers::of(*runtime::core_of(queue.context())).timeout(), std::chrono::minutes{1});
  return Queue{Context::retain(queue.context().native(), options), queue.device()};
}

}  // namespace weft::tuning
