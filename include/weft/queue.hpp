#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

#include <weft/argument.hpp>
#include <weft/buffer.hpp>
#include <weft/context.hpp>
#include <weft/event.hpp>
#include <weft/geometry.hpp>
#include <weft/graph.hpp>
#include <weft/host_memory.hpp>
#include <weft/image.hpp>
#include <weft/rect.hpp>
#include <weft/user_event.hpp>

namespace weft {

namespace runtime {
struct QueueState;
}

struct QueueOptions {
  /// Lets events give their timings.
  bool profiling = false;
  /// Lets commands overlap and pass each other, except across `after`.
  bool out_of_order = false;
};

/// A stream of commands for one device. Only `upload`, `download`, `map` and `finish` block.
/// They throw KernelError if a launch before them has trapped and no wait has reported it yet, and
/// likewise UserEventError. Threads may share it. Destroying its last copy waits for its commands,
/// unless it came from `retain` or a UserEvent holds them back.
class WEFT_API Queue : public detail::Handle<runtime::QueueState> {
 public:
  /// For the context's first device, or another of its devices.
  explicit Queue(const Context& context, const QueueOptions& options = {});
  Queue(const Context& context, const Device& device, const QueueOptions& options = {});

  /// Wrap the application's own queue: `retain` adds a reference, `take` takes the caller's.
  static Queue retain(const Context& context, cl_command_queue queue);
  static Queue take(const Context& context, cl_command_queue queue);

  const Context& context() const;
  const Device& device() const;
  cl_command_queue native() const;

  // Launches. Arguments and geometry are checked first, and a mistake throws InvalidArgument.

  template <class... Args>
  Event launch(const Kernel& kernel, const Geometry& geometry, const Args&... arguments) {
    static_assert((std::constructible_from<Argument, const Args&> && ...),
                  "a kernel cannot take a host pointer or container: upload() it first");
    return launch_with(kernel, geometry, std::array<Argument, sizeof...(Args)>{arguments...});
  }
  template <class... Args>
  Event launch(const Kernel& kernel, const Grid& grid, const Block& block,
               const Args&... arguments) {
    return launch(kernel, GridBlock{grid, block}, arguments...);
  }
  /// The same for a list of arguments that is made at run time.
  Event launch_with(const Kernel& kernel, const Geometry& geometry,
                    std::span<const Argument> arguments);
  /// The range that `launch_with` would run. It makes the same checks, and enqueues nothing.
  NDRange plan(const Kernel& kernel, const Geometry& geometry,
               std::span<const Argument> arguments) const;

  // Memory. The two sides of a transfer must have the same size.

  /// A new buffer with a copy of a vector, an array or a span.
  template <class Range>
  auto upload(const Range& from, Access access = Access::read_write) {
    Buffer<std::remove_cvref_t<decltype(*std::data(from))>> to{context(), std::size(from), access};
    upload({std::data(from), std::size(from)}, to);
    return to;
  }
  template <class T>
  void upload(std::type_identity_t<std::span<const T>> from, const Buffer<T>& to) {
    write_bytes(to, std::as_bytes(from));
  }

  template <class T>
  std::vector<T> download(const Buffer<T>& from) {
    std::vector<T> to(from.size());
    download(from, to);
    return to;
  }
  template <class T>
  void download(const Buffer<T>& from, std::type_identity_t<std::span<T>> to) {
    read_bytes(from, std::as_writable_bytes(to));
  }

  template <class T>
  Event fill(const Buffer<T>& buffer, const std::type_identity_t<T>& value) {
    return fill_bytes(buffer, std::as_bytes(std::span{&value, 1}));
  }
  /// The two must not overlap.
  template <class T>
  Event copy(const Buffer<T>& from, const Buffer<T>& to) {
    return copy_bytes(from, to);
  }
  template <class T>
  Event copy(const HostMemory<T>& from, const Buffer<T>& to) {
    return copy_bytes(from.state(), to);
  }
  template <class T>
  Event copy(const Buffer<T>& from, const HostMemory<T>& to) {
    return copy_bytes(from, to.state());
  }

  /// With `Access::write` the old contents are lost.
  template <class T>
  Mapping<T> map(const Buffer<T>& buffer, Access access = Access::read_write) {
    return {map_bytes(buffer, access), buffer.size_bytes()};
  }

  /// An uninitialised buffer from the context's pool. It may be dropped while commands still use
  /// it: only later commands of this queue get the memory again.
  template <Element T>
  Buffer<T> allocate(std::size_t count, Access access = Access::read_write) {
    return Buffer<T>{allocate(type_of<T>(), count, access)};
  }
  RawBuffer allocate(Type type, std::size_t count, Access access = Access::read_write);

  // Rectangles and images, for which a Rect may be a whole Image. The two sides must have as many
  // bytes in a row, rows and slices, and must not overlap. A side that is no Rect holds the other's
  // rows with no gaps. Two images need one format, and two arrays one type of element.

  template <class Range>
  void upload(const Range& from, const Rect& to) {
    copy_now(detail::borrow(from), to.state());
  }
  /// From a region of an array of the size `whole`.
  template <class Range>
  void upload(const Range& from, const Extent& whole, const Region& region, const Rect& to) {
    copy_now(detail::borrow(from).part(whole, region), to.state());
  }

  template <class Range>
  void download(const Rect& from, Range&& to) {
    copy_now(from.state(), borrow_writable(to));
  }
  template <class Range>
  void download(const Rect& from, Range&& to, const Extent& whole, const Region& region) {
    copy_now(from.state(), borrow_writable(to).part(whole, region));
  }

  Event copy(const Rect& from, const Rect& to);
  Event copy(const Rect& from, const RawBuffer& to);
  Event copy(const RawBuffer& from, const Rect& to);
  template <class T>
  Event copy(const Rect& from, const HostMemory<T>& to) {
    return copy_later(from.state(), {to.state(), type_of<T>()});
  }
  template <class T>
  Event copy(const HostMemory<T>& from, const Rect& to) {
    return copy_later({from.state(), type_of<T>()}, to.state());
  }

  // Whole programs. While `function` runs, what this thread asks of this queue is checked, but not
  // run. If the function throws, nothing is kept.

  /// Builds every program that the function's calls need, in parallel. Calls that wait are left
  /// out, and those that would give the host a result throw InvalidArgument.
  void prepare(const std::function<void()>& function, const BuildObserver& on_progress = {});
  /// The same, and keeps the calls with the numbers that they were given. Any call that would block
  /// throws InvalidArgument, and so does a wait for a recorded call's event.
  Graph record(const std::function<void()>& function, const RecordOptions& options = {});
  /// Enqueues a graph's commands, in order. It must be of this queue's context and device.
  Event replay(const Graph& graph);

  // Order.

  /// Makes all later commands wait for the events, which may be of other queues in the context:
  /// `queue.after({uploaded}).launch(...)`. Throws DriverError if the driver has failed one.
  Queue& after(std::span<const Event> events);
  Queue& after(std::initializer_list<Event> events) {
    return after({events.begin(), events.end()});
  }
  /// An event for the completion of all commands so far.
  Event mark();
  /// Runs a host function, on another thread, after all commands so far and before any later one.
  /// It must not wait for this queue. What it throws comes out of the next `finish`.
  Event call(std::function<void()> function);

  /// Sends the commands so far to the device, without waiting.
  void flush();
  void finish();
  /// Throws TimeoutError, naming the commands that remain, if they are not complete in time.
  /// Destroying the queue then no longer waits for them.
  void finish(std::chrono::duration<double> timeout);

 private:
  using Handle::Handle;

  template <class Range>
  static detail::Side borrow_writable(Range& range) {
    const std::span elements{range};
    static_assert(!std::is_const_v<typename decltype(elements)::element_type>,
                  "cannot download into const elements");
    return detail::borrow(elements);
  }

  void write_bytes(const RawBuffer& buffer, std::span<const std::byte> host);
  void read_bytes(const RawBuffer& buffer, std::span<std::byte> host);
  Event fill_bytes(const RawBuffer& buffer, std::span<const std::byte> pattern);
  Event copy_bytes(const RawBuffer& from, const RawBuffer& to);
  Event copy_bytes(const detail::HostBytes& from, const RawBuffer& to);
  Event copy_bytes(const RawBuffer& from, const detail::HostBytes& to);
  void copy_now(const detail::Side& from, const detail::Side& to);
  Event copy_later(const detail::Side& from, const detail::Side& to);
  std::shared_ptr<std::byte> map_bytes(const RawBuffer& buffer, Access access);
};

}  // namespace weft
