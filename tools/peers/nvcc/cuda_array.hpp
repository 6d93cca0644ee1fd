#pragma once

#include <stdexcept>
#include <vector>

#include <cuda_runtime.h>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

template <class T>
class CudaArray {
 public:
  explicit CudaArray(const std::vector<T>& host) : size_{host.size()} {
    check(cudaMalloc(&data_, size_ * sizeof(T)));
    check(cudaMemcpy(data_, host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  CudaArray(const CudaArray&) = delete;
  CudaArray& operator=(const CudaArray&) = delete;
  ~CudaArray() { cudaFree(data_); }

  T* data() const { return data_; }
  std::vector<T> download() const {
    std::vector<T> host(size_);
    check(cudaGetLastError());
    check(cudaMemcpy(host.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};
