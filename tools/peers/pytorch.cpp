// PyTorch, in a Python process that runs pytorch.py. That reads the clock, so talking costs
// nothing.

#include <fmt/format.h>

#include <sstream>

#include "child_process.hpp"
#include "cuda_device.hpp"
#include "peer.hpp"
#include "pytorch_script.hpp"

namespace peers {
namespace {

class PyTorch final : public Peer {
 public:
  PyTorch(const std::string& device, std::size_t threads)
      : python_{{"python3", "-c", pytorch_script, device, std::to_string(threads)}},
        spin_{device == "cpu" ? 300 : 0} {  // OpenMP's idle threads poll for up to 200 ms.
    const std::string greeting = python_.read_line();
    details_ = greeting.substr(greeting.find(' ') + 1);
    if (!greeting.starts_with("ready ")) throw Absent{details_};
  }

  std::string details() const override { return details_; }

  std::optional<Contender> gemm(const GemmShape& shape) override {
    return prepare(fmt::format("gemm {} {} {}", shape.m, shape.n, shape.k));
  }
  std::optional<Contender> add(std::size_t count) override {
    return prepare(fmt::format("add {}", count));
  }
  std::optional<Contender> copy(std::size_t count) override {
    return prepare(fmt::format("copy {}", count));
  }

 private:
  /// The script holds one job at a time, so this replaces the last.
  Contender prepare(const std::string& job) {
    ask(job);
    return {
        .run = [this] { return Milliseconds{std::stod(ask("run"))}; },
        .read = [this](Indices indices) { return read(indices); },
        .spin = spin_,
    };
  }

  std::vector<float> read(Indices indices) {
    std::istringstream words{ask(fmt::format("read {}", fmt::join(indices, " ")))};
    std::vector<float> values;
    for (std::string word; words >> word;) values.push_back(std::stof(word));
    return values;
  }

  std::string ask(const std::string& request) {
    python_.write_line(request);
    return python_.read_line();
  }

  ChildProcess python_;
  Milliseconds spin_;
  std::string details_;
};

}  // namespace

std::unique_ptr<Peer> open_pytorch(weft::Queue& queue) {
  const weft::DeviceInfo& info = queue.device().info();
  const std::string device = info.type == weft::DeviceType::cpu
                                 ? "cpu"
                                 : fmt::format("cuda:{}", cuda_ordinal(queue.device()));
  return std::make_unique<PyTorch>(device, info.compute_units);
}

}  // namespace peers
