#include "program/record.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "base/text.hpp"

namespace weft::program {
namespace {

std::vector<KeyPart> all_key_parts(const Input& input, const Device& device,
                                   const Compiler& compiler) {
  std::vector<KeyPart> parts = input.key_parts;
  parts.push_back({"flags", base::join(input.flags, " ")});
  std::ranges::move(device_key_parts(device.info()), std::back_inserter(parts));
  parts.push_back({"weft", WEFT_VERSION});
  parts.insert(parts.end(), compiler.key_parts.begin(), compiler.key_parts.end());
  return parts;
}

}  // namespace

BuildRecord start_record(const Input& input, const Device& device, const Compiler& compiler) {
  BuildRecord record{.key_parts = all_key_parts(input, device, compiler),
                     .name = input.name,
                     .application = base::application_name(),
                     .time = std::chrono::system_clock::now(),
                     .device = device.info().name,
                     .options = input.options,
                     .files = input.files,
                     .diagnostics = input.diagnostics};
  record.key = cache::make_key(record.key_parts);
  return record;
}

void publish_record(const runtime::ContextCore& context, const BuildRecord& record,
                    std::chrono::steady_clock::time_point start, std::string_view source) {
  const base::Logger& log = context.log;
  log.info("{} {} for {} in {:.1f} ms (cache {}, key {})", record.ok ? "built" : "failed to build",
           record.name, record.device,
           std::chrono::duration<double, std::milli>{record.duration}.count(),
           to_string(record.cache), record.key);
  for (const std::string& note : record.notes) log.info("{}: {}", record.name, note);
  if (context.trace) {
    using runtime::trace::nanoseconds;
    context.trace->add_build(record, {nanoseconds(start), nanoseconds(start + record.duration)});
  }
  context.cache.record(record, source);
}

}  // namespace weft::program
