// The peers that run in a Python process, and speak python/protocol.py. The script reads the clock,
// so talking costs nothing.

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "child_process.hpp"
#include "cuda_device.hpp"
#include "peer.hpp"

namespace peers {
namespace {

class PythonPeer final : public Peer {
 public:
  PythonPeer(const char* script, const std::string& device, std::size_t threads)
      : python_{{"python3", "-B", modules_folder() / script, device, std::to_string(threads)}},
        spin_{device == "cpu" ? 300 : 0} {  // OpenMP's idle threads poll for up to 200 ms.
    const std::string greeting = python_.read_line();
    details_ = greeting.substr(greeting.find(' ') + 1);
    if (!greeting.starts_with("ready ")) throw Absent{details_};
  }

  std::string details() const override { return details_; }

  std::optional<Contender> prepare(const Job& job) override {
    const std::string answer =
        ask(fmt::format("prepare {} {}", job.name, fmt::join(job.sizes, " ")));
    if (answer == "absent") return {};
    // The script keeps the job's tensors for as long as a copy of the contender lives.
    const std::shared_ptr<const std::string> id{new std::string{answer},
                                                [this](const std::string* gone) {
                                                  dropped_.push_back(*gone);
                                                  delete gone;
                                                }};
    return Contender{
        .run = [this, id] { return Milliseconds{std::stod(ask("run " + *id))}; },
        .read = [this, id](Indices indices) { return read(*id, indices); },
        .spin = spin_,
    };
  }

 private:
  std::vector<double> read(const std::string& id, Indices indices) {
    std::istringstream words{ask(fmt::format("read {} {}", id, fmt::join(indices, " ")))};
    std::vector<double> values;
    for (std::string word; words >> word;) values.push_back(std::stod(word));
    return values;
  }

  std::string ask(const std::string& request) {
    for (const std::string& id : std::exchange(dropped_, {})) python_.write_line("drop " + id);
    python_.write_line(request);
    return python_.read_line();
  }

  ChildProcess python_;
  Milliseconds spin_;
  std::string details_;
  std::vector<std::string> dropped_;
};

}  // namespace

std::unique_ptr<Peer> open_pytorch(weft::Queue& queue) {
  const weft::DeviceInfo& info = queue.device().info();
  const std::string device = info.type == weft::DeviceType::cpu
                                 ? "cpu"
                                 : fmt::format("cuda:{}", cuda_ordinal(queue.device()));
  return std::make_unique<PythonPeer>("pytorch.py", device, info.compute_units);
}

std::unique_ptr<Peer> open_scipy(weft::Queue& queue) {
  const weft::DeviceInfo& info = queue.device().info();
  if (info.type != weft::DeviceType::cpu) throw Absent{"it is a peer on CPUs only"};
  return std::make_unique<PythonPeer>("scipy_fft.py", "cpu", info.compute_units);
}

std::unique_ptr<Peer> open_llama_cpp(weft::Queue& queue) {
  const weft::DeviceInfo& info = queue.device().info();
  if (info.type != weft::DeviceType::cpu) throw Absent{"it is a peer on CPUs only"};
  return std::make_unique<PythonPeer>("llama.py", "cpu", info.compute_units);
}

}  // namespace peers
