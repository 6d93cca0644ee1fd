// cuBLAS, on the same GPU. Its default math mode is true single precision, without TF32.

#include <fmt/format.h>

#include "cuda_device.hpp"
#include "cuda_runtime.hpp"
#include "gemm/half_gemm.hpp"
#include "inputs.hpp"
#include "peer.hpp"
#include "shared_library.hpp"

namespace peers {
namespace {

class CuBlas final : public Peer {
 public:
  explicit CuBlas(int ordinal) : cuda_{ordinal} {
    void* handle = nullptr;
    require_success("cublasCreate", library_.function<int(void**)>("cublasCreate_v2")(&handle));
    handle_ = {handle, library_.function<int(void*)>("cublasDestroy_v2")};
  }

  std::string details() const override {
    int version = 0;
    library_.function<int(void*, int*)>("cublasGetVersion_v2")(handle_.get(), &version);
    return fmt::format("version {}", version);
  }

  std::optional<Contender> prepare(const Job& job) override {
    if (job.name == "gemm") return multiply<float>({GemmShape::of(job)}, real_f32);
    if (job.name == "gemm_f16") return multiply<weft::Half>(GemmJob::of(job), real_f16);
    if (job.name == "gemm_bf16") return multiply<weft::BFloat16>(GemmJob::of(job), real_bf16);
    return {};
  }

 private:
  using GemmEx = int(void* handle, int transpose_a, int transpose_b, int m, int n, int k,
                     const float* alpha, const void* a, int a_type, int lda, const void* b,
                     int b_type, int ldb, const float* beta, void* c, int c_type, int ldc,
                     int compute_type, int algorithm);
  static constexpr int plain = 0;
  static constexpr int transposed = 1;
  static constexpr int real_f32 = 0;
  static constexpr int real_f16 = 2;
  static constexpr int real_bf16 = 14;
  static constexpr int compute_f32 = 68;
  static constexpr int best_algorithm = -1;

  template <class T>
  Contender multiply(const GemmJob& job, int type) {
    const GemmShape& shape = job.shape;
    const auto c = cuda_.upload(rounded_poison<T>(shape.m * shape.n));
    return {
        .run = timed([this, a = cuda_.upload(rounded_input<T>(Operand::a, shape.m * shape.k)),
                      b = cuda_.upload(rounded_input<T>(Operand::b, shape.k * shape.n)), c, type,
                      turned = job.b_is_transposed, m = static_cast<int>(shape.m),
                      n = static_cast<int>(shape.n), k = static_cast<int>(shape.k)] {
          // cuBLAS is column-major, so it sees the transposes: C' = B' * A'.
          const float alpha = 1;
          const float beta = 0;
          require_success("cublasGemmEx",
                          gemm_(handle_.get(), turned ? transposed : plain, plain, n, m, k, &alpha,
                                b.get(), type, turned ? k : n, a.get(), type, k, &beta, c.get(),
                                type, n, compute_f32, best_algorithm));
          cuda_.finish();
        }),
        .read = [this, c](Indices indices) { return cuda_.read(c.get(), indices); },
    };
  }

  CudaRuntime cuda_;
  SharedLibrary library_{"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11"};
  GemmEx* gemm_ = library_.function<GemmEx>("cublasGemmEx");
  std::shared_ptr<void> handle_;
};

}  // namespace

std::unique_ptr<Peer> open_cublas(weft::Queue& queue) {
  return std::make_unique<CuBlas>(cuda_ordinal(queue.device()));
}

}  // namespace peers
