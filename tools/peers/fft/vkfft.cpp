// VkFFT's OpenCL back end, on Weft's own queue. It is compiled in if the build found it.

#include "peer.hpp"

#ifdef WEFT_PEERS_HAVE_VKFFT

#define VKFFT_BACKEND 3
#include <fmt/format.h>
#include <vkFFT.h>

#include "fft/fft_data.hpp"

namespace peers {
namespace {

/// VkFFT keeps pointers to the handles and sizes that it is given.
class VkFftPlan {
 public:
  VkFftPlan(const weft::Queue& queue, const FftJob& job, const FftData& data)
      : data_{data},
        device_{queue.device().native()},
        context_{queue.context().native()},
        queue_{queue.native()},
        bytes_{job.floats() * sizeof(float)} {
    VkFFTConfiguration configuration{};
    configuration.FFTdim = job.lengths.size();
    std::reverse_copy(job.lengths.begin(), job.lengths.end(), configuration.size);
    configuration.numberBatches = job.batch;
    configuration.device = &device_;
    configuration.context = &context_;
    configuration.makeForwardPlanOnly = 1;
    configuration.isInputFormatted = 1;
    configuration.inputBuffer = &x_;
    configuration.buffer = &y_;
    configuration.inputBufferSize = configuration.bufferSize = &bytes_;
    require_success("initializeVkFFT", initializeVkFFT(&application_, configuration));
  }
  VkFftPlan(const VkFftPlan&) = delete;
  VkFftPlan& operator=(const VkFftPlan&) = delete;
  ~VkFftPlan() { deleteVkFFT(&application_); }

  void enqueue() {
    constexpr int forward = -1;
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_;
    require_success("VkFFTAppend", VkFFTAppend(&application_, forward, &launch));
  }

 private:
  FftData data_;
  cl_mem x_ = data_.x.native(), y_ = data_.y.native();
  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  std::uint64_t bytes_;
  VkFFTApplication application_{};
};

class VkFft final : public Peer {
 public:
  explicit VkFft(weft::Queue& queue) : queue_{queue} {}

  std::string details() const override { return fmt::format("version {}", VkFFTGetVersion()); }

  std::optional<Contender> prepare(const Job& job) override {
    if (job.name != "fft") return {};
    data_.prepare(queue_, FftJob::of(job));
    const auto plan = std::make_shared<VkFftPlan>(queue_, FftJob::of(job), data_);
    return on_queue(queue_, data_.y, [plan] { plan->enqueue(); });
  }

 private:
  weft::Queue& queue_;
  FftData data_;
};

}  // namespace

std::unique_ptr<Peer> open_vkfft(weft::Queue& queue) {
  if (queue.device().info().type != weft::DeviceType::gpu)
    throw Absent{"it is a peer on GPUs only"};
  return std::make_unique<VkFft>(queue);
}

}  // namespace peers

#else

std::unique_ptr<peers::Peer> peers::open_vkfft(weft::Queue& /*queue*/) {
  throw Absent{"the build did not find it (Debian's libvkfft-dev)"};
}

#endif
