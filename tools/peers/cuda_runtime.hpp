// What the peers on NVIDIA's libraries need of CUDA's runtime, which is looked for at run time.
#pragma once

#include "shared_library.hpp"

namespace peers {

class CudaRuntime {
 public:
  explicit CudaRuntime(int ordinal) { call("cudaSetDevice", ordinal); }

  template <class T>
  std::shared_ptr<T> upload(const std::vector<T>& values) const {
    const std::size_t bytes = values.size() * sizeof(T);
    T* memory = nullptr;
    call("cudaMalloc", &memory, bytes);
    std::shared_ptr<T> owner{memory, library_.function<int(T*)>("cudaFree")};
    call("cudaMemcpy", memory, values.data(), bytes, host_to_device);
    return owner;
  }

  template <class T>
  std::vector<double> read(const T* memory, Indices indices) const {
    std::vector<double> values;
    for (const std::size_t index : indices) {
      T value{};
      call("cudaMemcpy", &value, memory + index, sizeof(T), device_to_host);
      values.push_back(static_cast<float>(value));
    }
    return values;
  }

  /// Fills memory with bytes that make NaN in every floating type.
  void poison(void* memory, std::size_t bytes) const { call("cudaMemset", memory, 0xff, bytes); }

  void finish() const { require_success("cudaDeviceSynchronize", synchronize_()); }

 private:
  static constexpr int host_to_device = 1;
  static constexpr int device_to_host = 2;

  template <class... Args>
  void call(const char* name, Args... arguments) const {
    require_success(name, library_.function<int(Args...)>(name)(arguments...));
  }

  SharedLibrary library_{"libcudart.so", "libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"};
  int (*synchronize_)() = library_.function<int()>("cudaDeviceSynchronize");
};

}  // namespace peers
