// What another library offers to the comparison.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <weft/queue.hpp>

#include "job.hpp"

namespace peers {

/// C (m x n) = A (m x k) * B (k x n), all row-major and dense.
struct GemmShape {
  std::size_t m, n, k;

  static GemmShape of(const Job& job) {
    return {job.sizes.at(0), job.sizes.at(1), job.sizes.at(2)};
  }
};

class Peer {
 public:
  virtual ~Peer() = default;

  /// Its version, and any setting that bears on its speed.
  virtual std::string details() const = 0;

  /// Nothing if it cannot do the job.
  virtual std::optional<Contender> prepare(const Job& job) = 0;
};

/// A peer is not installed, or cannot use this device. `what()` says which.
class Absent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// These put a peer on the queue's device, or throw Absent.
std::unique_ptr<Peer> open_openblas(weft::Queue& queue);
std::unique_ptr<Peer> open_clblast(weft::Queue& queue);
std::unique_ptr<Peer> open_boost_compute(weft::Queue& queue);
std::unique_ptr<Peer> open_cub(weft::Queue& queue);
std::unique_ptr<Peer> open_cusparse(weft::Queue& queue);
std::unique_ptr<Peer> open_cublas(weft::Queue& queue);
std::unique_ptr<Peer> open_cufft(weft::Queue& queue);
std::unique_ptr<Peer> open_vkfft(weft::Queue& queue);
std::unique_ptr<Peer> open_scipy(weft::Queue& queue);
std::unique_ptr<Peer> open_pytorch(weft::Queue& queue);
std::unique_ptr<Peer> open_llama_cpp(weft::Queue& queue);

/// Where the build puts the peers' scripts and modules: weft-peers.d, beside the program.
inline std::filesystem::path modules_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "weft-peers.d";
}

}  // namespace peers
