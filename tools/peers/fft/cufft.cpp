// cuFFT, on the same GPU, with its plan and work area made beforehand.

#include <fmt/format.h>

#include "cuda_device.hpp"
#include "cuda_runtime.hpp"
#include "fft/fft_job.hpp"

namespace peers {
namespace {

class CuFft final : public Peer {
 public:
  explicit CuFft(int ordinal) : cuda_{ordinal} {}

  std::string details() const override {
    int version = 0;
    library_.function<int(int*)>("cufftGetVersion")(&version);
    return fmt::format("version {}", version);
  }

  std::optional<Contender> prepare(const Job& job) override {
    if (job.name != "fft") return {};
    const FftJob fft = FftJob::of(job);
    if (floats_ < fft.floats()) {
      floats_ = fft.floats();
      const std::vector<float> values = input(Operand::a, floats_);
      x_ = cuda_.upload(values);
      y_ = cuda_.upload(values);
    }
    cuda_.poison(y_.get(), floats_ * sizeof(float));
    return Contender{
        .run = timed([this, plan = make_plan(fft), x = x_, y = y_] {
          require_success("cufftExecC2C", execute_(*plan, x.get(), y.get(), forward));
          cuda_.finish();
        }),
        .read = [this, y = y_](Indices indices) { return cuda_.read(y.get(), indices); },
    };
  }

 private:
  using PlanMany = int(int* plan, int rank, int* lengths, int* in_sizes, int in_stride,
                       int in_distance, int* out_sizes, int out_stride, int out_distance, int type,
                       int batch);
  using Execute = int(int plan, float* x, float* y, int direction);
  static constexpr int complex_f32 = 0x29;
  static constexpr int forward = -1;

  std::shared_ptr<const int> make_plan(const FftJob& fft) const {
    std::vector<int> lengths(fft.lengths.begin(), fft.lengths.end());
    int plan = 0;
    require_success("cufftPlanMany",
                    library_.function<PlanMany>("cufftPlanMany")(
                        &plan, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 0,
                        nullptr, 1, 0, complex_f32, static_cast<int>(fft.batch)));
    return {new int{plan},
            [destroy = library_.function<int(int)>("cufftDestroy")](const int* gone) {
              destroy(*gone);
              delete gone;
            }};
  }

  CudaRuntime cuda_;
  SharedLibrary library_{"libcufft.so", "libcufft.so.12", "libcufft.so.11", "libcufft.so.10"};
  Execute* execute_ = library_.function<Execute>("cufftExecC2C");
  std::size_t floats_ = 0;
  std::shared_ptr<float> x_, y_;
};

}  // namespace

std::unique_ptr<Peer> open_cufft(weft::Queue& queue) {
  return std::make_unique<CuFft>(cuda_ordinal(queue.device()));
}

}  // namespace peers
