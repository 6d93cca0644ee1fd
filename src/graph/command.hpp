// A recorded call as a value that passes can rewrite. It names its memory by number, since a
// temporary gets its own only when the graph is complete.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "dispatch/plan_cache.hpp"
#include "graph/region.hpp"
#include "program/kept_arguments.hpp"
#include "runtime/buffer.hpp"
#include "runtime/capture.hpp"

namespace weft::graph {

/// One allocation that the calls use.
struct Storage {
  std::size_t bytes = 0;
  /// Empty for a temporary. The application may have wrapped one cl_mem several times.
  std::vector<std::shared_ptr<runtime::Allocation>> owners{};

  bool is_temporary() const { return owners.empty(); }
};

enum class Use {
  read,
  /// It may read, and may write any part.
  update,
  /// It writes every element, and reads none.
  overwrite,
};

struct Effect {
  Region region{};
  Use use = Use::read;
  /// Whether each element is touched only for the result's element of the same index. Such a read
  /// and such a write may be of the same memory.
  bool is_pointwise = false;

  bool reads() const { return use != Use::overwrite; }
  bool writes() const { return use != Use::read; }
};

/// A call of the suite.
class SuiteCall {
 public:
  SuiteCall(dispatch::PlanKey key, const dispatch::Scalars& scalars)
      : key{std::move(key)}, scalars{scalars} {}

  bool is(std::string_view operation) const { return key.operation->name == operation; }

  Effect effect(std::size_t place) const;
  Region region(std::size_t place) const { return effect(place).region; }
  void set(std::size_t place, const Effect& effect);
  /// Leaves an operand its layout, but takes its memory: see ops/common/fused/fused.hpp.
  void drop(std::size_t place);
  /// Whether a plan does without all the operands that were dropped.
  bool is_served_by(const dispatch::Plan& plan) const;

  /// Its offsets count from the starts of the storages.
  dispatch::PlanKey key;
  dispatch::Scalars scalars;

 private:
  struct Slot {
    std::size_t storage = no_storage;
    Use use = Use::read;
    bool is_pointwise = false;
    bool is_dropped = false;
  };

  std::array<Slot, dispatch::max_operands> slots_{};
};

/// A RawBuffer, by its storage.
struct BufferRef {
  std::size_t storage = no_storage;
  Type type{};
  std::size_t offset_bytes = 0, bytes = 0;
  Access access = Access::read_write;
  bool is_slice = false;

  Region region() const;
};

/// Of the application's own kernel.
struct Launch {
  Kernel kernel;
  Geometry geometry;
  /// With null in place of the buffers, which follow with their indices.
  program::KeptArguments arguments;
  std::vector<std::pair<std::size_t, BufferRef>> buffers{};
  /// Whether it takes an image or a bare cl_mem, which could be any of the application's memory.
  bool has_unknown_memory = false;
};

struct Fill {
  BufferRef buffer;
  std::vector<std::byte> pattern;
};

struct Copy {
  BufferRef from, to;
  /// Whether the suite's kernels could do it too. The driver's copy asks less of its buffers.
  bool suits_kernels = false;
};

/// It holds its own buffers, so none of them is a temporary.
struct Opaque {
  runtime::Enqueue enqueue;
};

/// One of the application's calls. They count from 1.
struct Origin {
  std::size_t number;
  std::string name;
};

struct Command {
  std::variant<SuiteCall, Launch, Fill, Copy, Opaque> work;
  /// More than one if it was fused.
  std::vector<Origin> origins;
  /// As "not fused with gemm: ...", or empty.
  std::string remark{};

  const SuiteCall* call() const { return std::get_if<SuiteCall>(&work); }
  bool is(std::string_view operation) const { return call() != nullptr && call()->is(operation); }
  /// As "rms_norm + gemm".
  std::string name() const;

  /// On memory that it names.
  std::vector<Effect> effects() const;
  /// Whether it may also read and write anything but the temporaries.
  bool is_barrier() const;
};

struct Recording {
  std::vector<Storage> storages{};
  std::vector<Command> commands{};
  /// Calls whose results nothing reads.
  std::vector<Origin> removed{};
};

}  // namespace weft::graph
