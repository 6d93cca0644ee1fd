// Each slot is a thread with a queue and a chunk's worth of memory, and takes its chunks through
// the stages one after another. Slots drift apart, so that one uploads while another computes.
#include <weft/pipeline.hpp>

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include <fmt/core.h>

#include "base/checked.hpp"

namespace weft {
namespace runtime {
namespace {

constexpr std::size_t default_chunk_bytes = 4 << 20;
constexpr std::size_t max_pipeline_depth = 64;

/// What the slots share.
class Job {
 public:
  Job(const detail::RawPipeline& pipeline, std::size_t count, std::size_t chunk)
      : pipeline{pipeline}, count{count}, chunk{chunk}, chunks{base::ceil_div(count, chunk)} {}

  /// The first element of the next chunk, unless none is left or a stage has failed.
  std::optional<std::size_t> take_chunk() {
    const std::size_t number = next_++;
    return number < chunks && !failed_ ? std::optional{number * chunk} : std::nullopt;
  }

  /// Keeps the current exception, if it is the first.
  void fail() {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }

  /// Once the slots have ended.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  const detail::RawPipeline& pipeline;
  const std::size_t count;
  const std::size_t chunk;
  const std::size_t chunks;
  std::mutex compute_mutex;

 private:
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

class Slot {
 public:
  Slot(Job& job, const Context& context, const Device& device)
      : job_{job},
        queue_{context, device},
        in_{RawBuffer{context, job.pipeline.in, job.chunk}},
        out_{RawBuffer{context, job.pipeline.out, job.chunk}} {
    // One block serves both ways: the upload is over before the download starts.
    if (!job.pipeline.upload && !device.info().shares_host_memory)
      staging_.emplace(context, std::max(in_.size(), out_.size()));
  }

  void process(std::size_t first) {
    const std::size_t count = std::min(job_.chunk, job_.count - first);
    const auto in = in_.slice(0, count * job_.pipeline.in.stride());
    const auto out = out_.slice(0, count * job_.pipeline.out.stride());
    bring_in(in, first);
    {
      const std::lock_guard lock{job_.compute_mutex};
      job_.pipeline.stages.compute(queue_, in, out, first);
    }
    take_out(out, first);
  }

 private:
  void bring_in(const Buffer<std::byte>& in, std::size_t first) {
    const detail::RawPipeline& pipeline = job_.pipeline;
    if (pipeline.upload) return pipeline.upload(queue_, in, first);
    if (!staging_) return pipeline.stages.read(queue_.map(in, Access::write).span(), first);
    const auto pinned = staging_->slice(0, in.size());
    pipeline.stages.read(pinned.span(), first);
    queue_.copy(pinned, in);
  }

  void take_out(const Buffer<std::byte>& out, std::size_t first) {
    const detail::RawPipeline& pipeline = job_.pipeline;
    if (pipeline.download) pipeline.download(queue_, out, first);
    if (staging_) queue_.copy(out, staging_->slice(0, out.size()));
    queue_.finish();
    if (pipeline.download) return;
    if (staging_) return pipeline.stages.write(staging_->span().first(out.size()), first);
    pipeline.stages.write(queue_.map(out, Access::read).span(), first);
  }

  Job& job_;
  Queue queue_;
  Buffer<std::byte> in_;
  Buffer<std::byte> out_;
  std::optional<Pinned<std::byte>> staging_;
};

void run_slot(Job& job, const Context& context, const Device& device) {
  try {
    auto first = job.take_chunk();
    if (!first) return;
    for (Slot slot{job, context, device}; first; first = job.take_chunk()) slot.process(*first);
  } catch (...) {
    job.fail();
  }
}

}  // namespace
}  // namespace runtime

void detail::run_pipeline(std::span<const Context> contexts, std::size_t count,
                          const RawPipeline& pipeline, const PipelineOptions& options) {
  if (contexts.empty()) throw InvalidArgument{"a pipeline needs at least one context"};
  if (options.depth == 0 || options.depth > runtime::max_pipeline_depth) {
    throw InvalidArgument{fmt::format("a pipeline's depth is from 1 to {}, not {}",
                                      runtime::max_pipeline_depth, options.depth)};
  }
  if (count == 0) return;
  const std::size_t element_bytes = std::max(pipeline.in.stride(), pipeline.out.stride());
  const std::size_t chunk = options.chunk != 0
                                ? options.chunk
                                : base::ceil_div(runtime::default_chunk_bytes, element_bytes);
  runtime::Job job{pipeline, count, std::min(chunk, count)};
  {
    std::vector<std::jthread> slots;
    // Every device gets its first slot before any gets a second.
    for (std::size_t round = 0; round < std::min(options.depth, job.chunks); ++round) {
      for (const Context& context : contexts) {
        for (const Device& device : context.devices()) {
          slots.emplace_back(runtime::run_slot, std::ref(job), context, device);
        }
      }
    }
  }
  job.rethrow();
}

void detail::check_pipeline_sizes(std::size_t inputs, std::size_t outputs) {
  if (inputs == outputs) return;
  throw InvalidArgument{
      fmt::format("a pipeline has {} inputs but room for {} outputs", inputs, outputs),
      "make them equal; a struct or std::array can stand for several numbers"};
}

}  // namespace weft
