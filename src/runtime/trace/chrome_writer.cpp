#include "runtime/trace/chrome_writer.hpp"

#include <algorithm>

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "base/system.hpp"

namespace weft::runtime::trace {
namespace {

constexpr std::string_view trailer = "\n]}\n";
constexpr std::size_t batch_bytes = 128 << 10;

constexpr FileKind trace_kind{"a trace", [](std::string_view head) {
                                return head.starts_with('{') &&
                                       head.find("\"traceEvents\"") != std::string_view::npos;
                              }};

std::string naming_event(const char* what, int process, std::int64_t track,
                         std::string_view quoted_name) {
  return fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                     process, track, quoted_name);
}

}  // namespace

std::string quoted(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ChromeWriter::ChromeWriter(const TraceOptions& options, const base::Logger& log)
    : log_{log}, process_{base::process_id()}, max_kept_bytes_{options.kept_bytes} {
  const std::string naming =
      naming_event("process_name", process_, process_, trace::quoted(base::application_name()));
  header_ = fmt::format("{{\"otherData\":{{\"format\":1,\"writer\":\"{}\"}},\"traceEvents\":[\n{}",
                        base::process_identity(), naming);
  if (options.file.empty()) return;
  base::check_replaceable(options.file, trace_kind);
  file_.emplace(options.file, header_, trailer);
  file_->add(",\n" + naming);  // The header may be another process's.
}

void ChromeWriter::add(const Track& track, const Slice& slice) {
  if (named_in_batch_.insert(track.id).second)
    batch_ += ",\n" + naming_event("thread_name", process_, track.id, track.quoted_name);
  const std::int64_t start = slice.span.start;
  // Readers take times as doubles, which lose nanoseconds once a machine has been up for months.
  // Perfetto drops a slice that then seems to overlap the one before, so each ends that much early.
  const std::int64_t length = std::max<std::int64_t>(slice.span.end - start - (start >> 50), 0);
  fmt::memory_buffer line;
  fmt::format_to(fmt::appender{line},
                 FMT_COMPILE(",\n"
                             R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},)"
                             R"("ts":{}.{:03},"dur":{}.{:03},"args":{{{}}}}})"),
                 slice.quoted_name, slice.category, process_, track.id, start / 1000, start % 1000,
                 length / 1000, length % 1000, slice.arguments);
  batch_.append(line.data(), line.size());
  if (batch_.size() >= batch_bytes) flush();
}

void ChromeWriter::flush() {
  if (batch_.empty()) return;
  try {
    if (file_) file_->add(batch_);
  } catch (const FileError& error) {
    log_.warn("the trace ends here: {}", error.what());
    file_.reset();
  }
  kept_bytes_ += kept_.emplace_back(batch_).size();
  for (; kept_bytes_ > max_kept_bytes_ && kept_.size() > 1; kept_.pop_front())
    kept_bytes_ -= kept_.front().size();
  batch_.clear();
  named_in_batch_.clear();
}

std::string ChromeWriter::json() {
  flush();
  std::string text = header_;
  for (const std::string& batch : kept_) text += batch;
  return text.append(trailer);
}

}  // namespace weft::runtime::trace
