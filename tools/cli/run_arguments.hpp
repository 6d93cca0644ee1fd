// Turns `name=value` on the command line into a kernel's arguments.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/queue.hpp>

#include "guarded_buffer.hpp"
#include "npy.hpp"

namespace weft::cli {

/// One argument, with all that it refers to.
struct RunArgument {
  Parameter parameter{};
  /// The parameter's name, or its position if it has none.
  std::string name{};
  /// The value, or what the buffer or image held before the launch.
  Array host{};
  /// Whether it was given as zeros, and so is plainly meant as an output.
  bool is_blank = false;
  std::optional<Buffer<std::byte>> buffer{};
  /// The zones round the buffer, if it has any.
  std::optional<GuardedBuffer> guards{};
  std::optional<Image> image{};
  std::optional<Sampler> sampler{};
  std::optional<RawLocal> local{};

  bool is_memory() const { return buffer || image; }
  /// The bytes of one of the buffer's elements.
  std::size_t stride() const;
  /// Valid while this object is.
  Argument argument() const;
  /// What the buffer or image holds now.
  Array download(Queue& queue) const;
};

/// "name=value", split. The name may be a position. Throws UsageError if the kernel has no such
/// parameter.
struct Assignment {
  std::size_t index;
  std::string_view value;
};
Assignment parse_assignment(const Signature& signature, std::string_view text);

/// Takes "NAME=local:N" for a CUDA-style kernel's `extern __shared__` array out of the assignments,
/// and gives its bytes.
std::optional<std::size_t> take_shared_bytes(const Signature& signature,
                                             std::vector<std::string>& assignments);

/// One argument for each parameter, with buffers and images on the device. With `guarded_items`,
/// a launch's work-items, each global buffer lies between guard zones that hold zeros.
std::vector<RunArgument> make_arguments(Queue& queue, const Signature& signature,
                                        const std::vector<std::string>& assignments,
                                        std::optional<std::size_t> guarded_items = {});

/// Gives the buffers and images that a kernel may write their first contents again.
void restore_arguments(Queue& queue, const std::vector<RunArgument>& arguments);

}  // namespace weft::cli
