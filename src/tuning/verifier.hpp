#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <weft/tunable_kernel.hpp>

namespace weft::tuning {

/// The memory that a user's kernel may write: what it held at first, and what it should hold after
/// a launch. Destruction puts back the former.
class Verifier {
 public:
  Verifier(Queue& queue, const Signature& signature, const std::vector<Argument>& arguments,
           std::optional<double> tolerance);
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;
  ~Verifier();

  /// Takes the contents now for the right result. Says whether they differ from the first ones.
  bool learn_result();
  /// An output element that is right from the start would hide a candidate that skips it. This
  /// finds the floats of that kind, with up to two right launches for each buffer, and has them
  /// start as NaN. Integers stay, since they may be indices or locks.
  void poison_outputs(const std::function<void()>& launch);
  /// What is wrong with the contents now; empty if nothing.
  std::string compare();

  /// These put back what a launch starts from, and wait: of all, or of what a right launch changes.
  void restore_all();
  void restore_changed();

 private:
  using Bytes = std::vector<std::byte>;
  struct Memory {
    std::string name;
    Scalar scalar = Scalar::opaque;
    Buffer<std::byte> buffer{};
    std::optional<Image> image{};
    Bytes first{};
    /// `first` with poison in it, or empty.
    Bytes poisoned{};
    Bytes expected{};
    bool changes = false;
    /// `first` on the device, for a buffer that changes.
    Buffer<std::byte> spare{};

    const Bytes& start() const { return poisoned.empty() ? first : poisoned; }
  };

  /// The result is valid until the next call.
  const Bytes& download(const Memory& memory);
  void upload(const Bytes& bytes, const Memory& memory);

  Queue& queue_;
  std::optional<double> tolerance_;
  std::vector<Memory> memories_;
  /// Kept, since fresh pages cost more than the transfer into them.
  Bytes downloaded_;
};

}  // namespace weft::tuning
