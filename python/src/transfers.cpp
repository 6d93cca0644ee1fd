// Between arrays and the host's memory: by copying, or by sharing it.
#include <algorithm>
#include <bit>

#include <nanobind/ndarray.h>

#include "array.hpp"
#include "threads.hpp"

namespace weftcl {
namespace {

using Bytes = weft::Buffer<std::byte>;

template <class Byte>
using HostBytes = nb::ndarray<Byte, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Up to this size, staging an upload costs less than waiting for the device.
constexpr std::size_t most_staged_bytes = 256 << 10;
constexpr std::size_t page_bytes = 4096;

void upload(const HostBytes<const std::uint8_t>& host, const Array& to) {
  const auto bytes = std::as_bytes(std::span{host.data(), host.size()});
  const Bytes memory{memory_of(to)};
  if (bytes.size() > most_staged_bytes && !to.device->is_recording()) {
    to.device->wait();
    return unlocked([&] { to.queue().upload(bytes, memory); });
  }
  unlocked([&] {
    to.queue().copy(weft::HostMemory{std::vector<std::byte>{bytes.begin(), bytes.end()}}, memory);
  });
}

void download(const Array& from, const HostBytes<std::uint8_t>& host) {
  const Bytes memory{memory_of(contiguous(from))};
  from.device->wait();
  unlocked([&] {
    from.queue().download(memory, std::as_writable_bytes(std::span{host.data(), host.size()}));
  });
}

/// Where an array's buffer lies, on a device that `works_in_host_memory`, and whether it is
/// read-only. That holds without a mapping, whose end would have to wait for the queue.
nb::tuple host_address(const Array& array) {
  array.device->wait();
  const std::uintptr_t address = unlocked([&] {
    const auto mapped = array.queue().map(Bytes{array.buffer}, array.buffer.access());
    return std::bit_cast<std::uintptr_t>(mapped.data());
  });
  return nb::make_tuple(address, array.buffer.access() == weft::Access::read);
}

/// Whether the device writes to the very memory that the host gave it, or that it maps. OpenCL lets
/// even a CPU's driver keep a copy.
bool works_in_host_memory(Device& device) {
  const weft::DeviceInfo& info = device.queue.device().info();
  if (info.type != weft::DeviceType::cpu || !info.shares_host_memory) return false;
  return unlocked([&] {
    weft::Queue queue{device.queue.context(), device.queue.device()};
    const weft::HostMemory<std::byte> host{page_bytes};
    std::ranges::fill(host, std::byte{0});
    const Bytes own{queue.context(), page_bytes};
    queue.fill(own, std::byte{0});
    const auto mapped = queue.map(own);
    queue.fill(own, std::byte{1});
    queue.fill(Bytes::over(queue.context(), host), std::byte{1});
    queue.finish();
    return host[0] == std::byte{1} && mapped[0] == std::byte{1};
  });
}

/// An array to cut views from, over so many scalars at an address. Its buffer starts with their
/// first page, which aligns it as drivers and the suite need, and no kernel touches what lies
/// before them.
Array over_host_memory(nb::handle device, std::uintptr_t address, std::size_t count, DType dtype,
                       bool is_read_only, nb::object owner) {
  const std::size_t lead = address % page_bytes, scalar_bytes = size_of(dtype.scalar());
  const weft::HostMemory<std::byte> host{
      {std::bit_cast<std::byte*>(address - lead), lead + count * scalar_bytes},
      share(std::move(owner))};
  const weft::Context& context = nb::cast<Device&>(device).queue.context();
  const auto access = is_read_only ? weft::Access::read : weft::Access::read_write;
  Array array =
      Array::over(device, Bytes::over(context, host, access), {count / dtype.parts()}, dtype);
  array.offset = static_cast<std::int64_t>(lead / scalar_bytes);
  return array;
}

}  // namespace

void bind_transfers(nb::module_& module) {
  module.def("upload", upload);
  module.def("download", download);
  module.def("works_in_host_memory", works_in_host_memory);
  module.def("over_host_memory", over_host_memory);
  module.def("host_address", host_address);
}

}  // namespace weftcl
