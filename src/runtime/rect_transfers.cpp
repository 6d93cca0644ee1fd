// Transfers of rectangles, among the host, buffers and images.
#include <fmt/core.h>

#include "runtime/buffer.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/image.hpp"
#include "runtime/image_format.hpp"
#include "runtime/rect.hpp"
#include "runtime/transfers.hpp"

namespace weft {
namespace runtime {
namespace {

// The three kinds of side, as OpenCL's calls take them. An image over a buffer counts as that
// buffer: drivers' transfers of such images are faulty, and so its overlaps are found too.

struct InHost {
  /// The box's first byte.
  std::byte* data;
  Pitched at;
};

struct InBuffer {
  ByteRange range() const { return {memory, at.start, at.bytes()}; }
  /// OpenCL wants the start as a place in the array. A single slice needs no pitch.
  Box origin() const {
    const std::size_t slice = at.box[2] > 1 ? at.start / at.slice_pitch : 0;
    const std::size_t rest = at.start - slice * at.slice_pitch;
    return {rest % at.row_pitch, rest / at.row_pitch, slice};
  }

  cl_mem memory;
  Pitched at;
  /// As in ByteRange.
  std::uintptr_t host_address = 0;
};

struct InImage {
  const std::size_t* origin() const { return region.origin.indices.data(); }
  const std::size_t* size() const { return region.extent.sizes.data(); }
  bool is_1d_array() const { return state.type == ImageType::image1d_array; }
  /// The pitch of host memory's slices. A 1D array's layers count as slices, and OpenCL wants 0 for
  /// an image that has none.
  std::size_t slice_pitch(const Pitched& host) const {
    if (is_1d_array()) return host.row_pitch;
    return state.extent.dimensions == 3 ? host.slice_pitch : 0;
  }

  cl_mem memory;
  const ImageState& state;
  Region region;
};

using Located = std::variant<InHost, InBuffer, InImage>;

std::size_t slice_pitch_of(const Pitched& at) {
  return at.box[2] > 1 ? at.slice_pitch : 0;
}

/// Some of a side's rows or slices.
template <class Side>
Side part_of(Side side, std::size_t axis, std::size_t first, std::size_t count) {
  const std::size_t skipped = first * (axis == 2 ? side.at.slice_pitch : side.at.row_pitch);
  if constexpr (std::is_same_v<Side, InHost>) side.data += skipped;
  side.at.start += skipped;
  side.at.box[axis] = count;
  return side;
}

/// `by_host` is what the host does with this side, if it is the other one.
Located locate(const QueueState& queue, const detail::Side& side, const Box& box,
               std::string_view verb, std::optional<Access> by_host) {
  const auto in_buffer = [&](const RawBuffer& buffer, Pitched at) {
    const ByteRange range = range_of(queue, buffer, verb, by_host);
    at.start += range.offset;
    return InBuffer{range.memory, at, range.host_address};
  };
  if (const auto* host = std::get_if<detail::HostBytes>(&side.memory)) {
    const Pitched at = place(side, box);
    return InHost{host->bytes.data() + at.start, at};
  }
  if (const auto* buffer = std::get_if<RawBuffer>(&side.memory))
    return in_buffer(*buffer, place(side, box));

  const ImageState& image = *std::get<Image>(side.memory).state();
  if (!belongs_to(image, queue.core())) {
    throw InvalidArgument{fmt::format("cannot {} an image of another context", verb),
                          "use a queue of the context that made the image"};
  }
  if (by_host) check_host_access(image.foreign_flags, *by_host, verb, "an image");
  if (image.buffer.empty()) return InImage{image.memory.get(), image, side.region};
  const std::size_t pitch = image.row_pitch_bytes;
  const Origin& origin = side.region.origin;
  return in_buffer(image.buffer, {box, origin[0] * image.pixel_bytes + origin[1] * pitch, pitch,
                                  pitch * image.extent[1]});
}

void check_same_format(const detail::Side& from, const detail::Side& to) {
  const auto* source = std::get_if<Image>(&from.memory);
  const auto* target = std::get_if<Image>(&to.memory);
  if (source == nullptr || target == nullptr) return;
  const cl_image_format given = source->state()->format;
  const cl_image_format wanted = target->state()->format;
  if (is_same_format(given, wanted)) return;
  throw InvalidArgument{fmt::format("cannot copy pixels of {} into an image of {}", describe(given),
                                    describe(wanted)),
                        "convert them in a kernel, or copy their bytes through a buffer"};
}

[[noreturn]] void refuse_host_to_host() {
  throw InvalidArgument{"a queue cannot copy from host memory to host memory",
                        "copy it on the host, with Queue::call if it has to be in order"};
}

/// Refuses sides that overlap: a visitor of two Located.
struct ApartCheck {
  void operator()(const InHost&, const InHost&) const { refuse_host_to_host(); }
  void operator()(const InHost& from, const InBuffer& to) const { (*this)(to, from); }
  void operator()(const InBuffer& from, const InHost& to) const {
    check_apart(from.host_address, from.at, to.data, to.at);
  }
  void operator()(const InBuffer& from, const InBuffer& to) const {
    if (from.memory == to.memory && overlap(from.at, to.at)) refuse("buffer");
  }
  void operator()(const InImage& from, const InImage& to) const {
    if (from.memory == to.memory && overlap(from.region, to.region)) refuse("image");
  }
  void operator()(const auto&, const auto&) const {}

  [[noreturn]] static void refuse(std::string_view what) {
    throw InvalidArgument{
        fmt::format("cannot copy between two regions of one {}: they overlap", what),
        "copy through a second buffer"};
  }
};

/// Enqueues the transfer between any two sides: a visitor of two Located.
class RectTransfer {
 public:
  RectTransfer(const std::shared_ptr<QueueState>& queue, const Box& box, cl_bool blocking)
      : queue_{queue}, native_{queue->handle.get()}, box_{box}, blocking_{blocking} {}

  Event operator()(const InHost&, const InHost&) const { refuse_host_to_host(); }

  Event operator()(const InHost& from, const InBuffer& to) const {
    if (from.at.is_packed() && to.at.is_packed())
      return enqueue_write(*queue_, from.data, to.range(), blocking_);
    return submit_rect(from, to, "an upload", "clEnqueueWriteBufferRect", [&](cl_event* event) {
      return clEnqueueWriteBufferRect(native_, to.memory, blocking_, to.origin().data(),
                                      Box{}.data(), box_.data(), to.at.row_pitch,
                                      slice_pitch_of(to.at), from.at.row_pitch,
                                      slice_pitch_of(from.at), from.data, 0, nullptr, event);
    });
  }

  Event operator()(const InBuffer& from, const InHost& to) const {
    if (from.at.is_packed() && to.at.is_packed())
      return enqueue_read(*queue_, from.range(), to.data, blocking_);
    return submit_rect(from, to, "a download", "clEnqueueReadBufferRect", [&](cl_event* event) {
      return clEnqueueReadBufferRect(native_, from.memory, blocking_, from.origin().data(),
                                     Box{}.data(), box_.data(), from.at.row_pitch,
                                     slice_pitch_of(from.at), to.at.row_pitch,
                                     slice_pitch_of(to.at), to.data, 0, nullptr, event);
    });
  }

  Event operator()(const InBuffer& from, const InBuffer& to) const {
    if (from.at.is_packed() && to.at.is_packed())
      return enqueue_copy(*queue_, from.range(), to.range());
    if (from.memory == to.memory) return through_scratch(from, to);
    return submit_rect(from, to, "a copy", "clEnqueueCopyBufferRect", [&](cl_event* event) {
      return clEnqueueCopyBufferRect(native_, from.memory, to.memory, from.origin().data(),
                                     to.origin().data(), box_.data(), from.at.row_pitch,
                                     slice_pitch_of(from.at), to.at.row_pitch,
                                     slice_pitch_of(to.at), 0, nullptr, event);
    });
  }

  Event operator()(const InHost& from, const InImage& to) const {
    return submit("an image transfer", "clEnqueueWriteImage", [&](cl_event* event) {
      return clEnqueueWriteImage(native_, to.memory, blocking_, to.origin(), to.size(),
                                 from.at.row_pitch, to.slice_pitch(from.at), from.data, 0, nullptr,
                                 event);
    });
  }

  Event operator()(const InImage& from, const InHost& to) const {
    return submit("an image transfer", "clEnqueueReadImage", [&](cl_event* event) {
      return clEnqueueReadImage(native_, from.memory, blocking_, from.origin(), from.size(),
                                to.at.row_pitch, from.slice_pitch(to.at), to.data, 0, nullptr,
                                event);
    });
  }

  Event operator()(const InBuffer& from, const InImage& to) const {
    if (!holds_packed_pixels(from, to)) return through_scratch(from, to);
    const auto enqueue = [&](cl_event* event) {
      return clEnqueueCopyBufferToImage(native_, from.memory, to.memory, from.at.start, to.origin(),
                                        to.size(), 0, nullptr, event);
    };
    auto done = try_submit("a copy", "clEnqueueCopyBufferToImage", enqueue, to.is_1d_array());
    return done ? *std::move(done) : through_rows(from, to, true);
  }

  Event operator()(const InImage& from, const InBuffer& to) const {
    if (!holds_packed_pixels(to, from)) return through_scratch(from, to);
    const auto enqueue = [&](cl_event* event) {
      return clEnqueueCopyImageToBuffer(native_, from.memory, to.memory, from.origin(), from.size(),
                                        to.at.start, 0, nullptr, event);
    };
    auto done = try_submit("a copy", "clEnqueueCopyImageToBuffer", enqueue, from.is_1d_array());
    return done ? *std::move(done) : through_rows(to, from, false);
  }

  Event operator()(const InImage& from, const InImage& to) const {
    if (from.memory == to.memory) return through_scratch(from, to);
    // Not every driver takes several layers for as many rows.
    if (from.is_1d_array() != to.is_1d_array() && from.region.extent[1] > 1)
      return through_scratch(from, to);
    return submit("a copy", "clEnqueueCopyImage", [&](cl_event* event) {
      return clEnqueueCopyImage(native_, from.memory, to.memory, from.origin(), to.origin(),
                                from.size(), 0, nullptr, event);
    });
  }

 private:
  /// NVIDIA's driver refuses a box unless the buffer holds the padding behind it too, and some
  /// drivers cannot be trusted with any. Halving the box ends at the latest with single rows, which
  /// are packed.
  template <class From, class To, class Enqueue>
  Event submit_rect(const From& from, const To& to, const char* label, std::string_view call,
                    const Enqueue& enqueue) const {
    if (!queue_->device().state()->quirks.has_faulty_rect_transfers) {
      if (auto done = try_submit(label, call, enqueue)) return *std::move(done);
    }
    const std::size_t axis = box_[2] > 1 ? 2 : 1;
    const std::size_t half = box_[axis] / 2;
    Sequence parts{*queue_};
    for (const auto& stretch :
         {std::pair{std::size_t{0}, half}, std::pair{half, box_[axis] - half}}) {
      const From source = part_of(from, axis, stretch.first, stretch.second);
      const To target = part_of(to, axis, stretch.first, stretch.second);
      parts.add([&] { return RectTransfer{queue_, source.at.box, blocking_}(source, target); });
    }
    return parts.finish();
  }

  /// NVIDIA's driver copies only the first layer of a 1D array to or from a buffer. So a 2D image
  /// comes in between, whose rows are the layers.
  Event through_rows(const InBuffer& buffer, const InImage& array, bool into_array) const {
    const Extent size{array.region.extent[0], array.region.extent[1]};
    const std::shared_ptr<ImageState> rows = make_2d_image_like(array.state, size);
    const ImageState& flat = *rows;
    const InImage all{flat.memory.get(), flat, {{}, size}};
    Sequence copies{*queue_};
    if (into_array) copies.add([&] { return (*this)(buffer, all); });
    for (std::size_t i = 0; i < size[1]; ++i) {
      const Origin& first = array.region.origin;
      const InImage row{all.memory, flat, {{0, i}, {size[0], 1}}};
      const InImage layer{array.memory, array.state, {{first[0], first[1] + i}, {size[0], 1}}};
      copies.add([&] { return into_array ? (*this)(row, layer) : (*this)(layer, row); });
    }
    if (!into_array) copies.add([&] { return (*this)(all, buffer); });
    return copies.finish();
  }

  /// Nothing if the driver finds a value invalid, which Weft has checked by now.
  template <class DriverCall>
  std::optional<Event> try_submit(const char* label, std::string_view call,
                                  const DriverCall& enqueue, bool has_detour = true) const {
    try {
      return submit(label, call, enqueue);
    } catch (const DriverError& error) {
      if (!has_detour || error.code() != CL_INVALID_VALUE) throw;
      return std::nullopt;
    }
  }

  /// OpenCL's copies to and from images take no pitch for the buffer.
  static bool holds_packed_pixels(const InBuffer& buffer, const InImage& image) {
    return buffer.at.is_packed() && buffer.at.start % image.state.pixel_bytes == 0;
  }

  /// Also for a copy within one object, where OpenCL wants equal pitches and some drivers find
  /// overlaps that are none.
  template <class From, class To>
  Event through_scratch(const From& from, const To& to) const {
    const Pitched packed = Pitched::packed(box_);
    Pool::Lease lease = queue_->core().pool.acquire(queue_, packed.bytes());
    const InBuffer scratch{lease.memory().get(), packed};
    Sequence copies{*queue_};
    copies.add([&] { return (*this)(from, scratch); });
    copies.add([&] { return (*this)(scratch, to); });
    Event done = copies.finish();
    if (queue_->out_of_order) lease.set_last_use(done);
    return done;
  }

  template <class DriverCall>
  Event submit(const char* label, std::string_view call, const DriverCall& enqueue) const {
    return queue_->submit(literal_label(label), call, enqueue,
                          {.bytes = Pitched::packed(box_).bytes()});
  }

  const std::shared_ptr<QueueState>& queue_;
  cl_command_queue native_;
  Box box_;
  cl_bool blocking_;
};

/// A thread that is captured gets only the checks.
Event transfer_rect(const std::shared_ptr<QueueState>& queue, const detail::Side& from,
                    const detail::Side& to, cl_bool blocking) {
  check_same_format(from, to);
  const Box box = common_box(from, to);
  if (box == Box{}) return {};
  const Located source = std::holds_alternative<detail::HostBytes>(to.memory)
                             ? locate(*queue, from, box, "download", Access::read)
                             : locate(*queue, from, box, "copy from", {});
  const Located target = std::holds_alternative<InHost>(source)
                             ? locate(*queue, to, box, "upload to", Access::write)
                             : locate(*queue, to, box, "copy to", {});
  std::visit(ApartCheck{}, source, target);
  if (queue->captures.current() != nullptr) return {};
  return std::visit(RectTransfer{queue, box, blocking}, source, target);
}

}  // namespace
}  // namespace runtime

void Queue::copy_now(const detail::Side& from, const detail::Side& to) {
  if (std::holds_alternative<detail::HostBytes>(to.memory))
    state()->captures.refuse("Queue::download");
  runtime::transfer_rect(state(), from, to, state()->may_block()).wait();
  if (!state()->captures.skip_wait("Queue::upload")) state()->note_wait();
}

Event Queue::copy_later(const detail::Side& from, const detail::Side& to) {
  Event done = runtime::transfer_rect(state(), from, to, CL_FALSE);
  if (runtime::Capture* capture = state()->captures.current())
    return capture->other("copy", [=](Queue& queue) { return queue.copy_later(from, to); });
  const auto* host = std::get_if<detail::HostBytes>(&from.memory);
  if (host == nullptr) host = std::get_if<detail::HostBytes>(&to.memory);
  if (host == nullptr) return done;
  return runtime::keep_for(*state(), *host, std::move(done));
}

Event Queue::copy(const Rect& from, const Rect& to) {
  return copy_later(from.state(), to.state());
}

Event Queue::copy(const Rect& from, const RawBuffer& to) {
  return copy_later(from.state(), detail::Side{to});
}

Event Queue::copy(const RawBuffer& from, const Rect& to) {
  return copy_later(detail::Side{from}, to.state());
}

}  // namespace weft
