#include "device.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include "threads.hpp"

namespace weftcl {
namespace {

using namespace std::chrono_literals;

thread_local std::vector<const Device*> recording_devices;

/// A sleep lasts longer than a short kernel, so it first spins; less so on the device's own cores.
bool completes_soon(const weft::Event& event, const weft::Device& device) {
  const auto spin = device.info().type == weft::DeviceType::cpu ? 200us : 5ms;
  for (const auto end = std::chrono::steady_clock::now() + spin;
       std::chrono::steady_clock::now() < end; std::this_thread::yield()) {
    if (event.done()) return true;
  }
  return false;
}

bool completes_between_checks(const weft::Event& event) {
  try {
    event.wait(10ms);
    return true;
  } catch (const weft::TimeoutError&) {
    return false;
  }
}

/// From now on, destroying the queue does not wait for commands that remain.
void abandon(Device& device) {
  unlocked([&] {
    try {
      device.queue.finish(100ms);
    } catch (const weft::TimeoutError&) {
    }
    if (const weft::Trace trace{device.queue.context()}; trace.is_on()) trace.json();
  });
}

/// A Python function, for `Queue::record` and `Queue::prepare` to call without the GIL.
std::function<void()> recorded(const Device& device, nb::handle function) {
  return [&device, function] {
    const nb::gil_scoped_acquire locked;
    recording_devices.push_back(&device);
    try {
      function();
    } catch (...) {
      recording_devices.pop_back();
      throw;
    }
    recording_devices.pop_back();
  };
}

void heed_interrupts(const weft::BuildProgress&) {
  const nb::gil_scoped_acquire locked;
  check_interrupts();
}

void bind_hardware(nb::module_& module) {
  using weft::DeviceInfo;
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("vendor", &DeviceInfo::vendor)
      .def_prop_ro("type", [](const DeviceInfo& info) { return to_string(info.type); })
      .def_prop_ro("platform", [](const DeviceInfo& info) { return info.platform.name; })
      .def_ro("driver_version", &DeviceInfo::driver_version)
      .def_ro("compute_units", &DeviceInfo::compute_units)
      .def_ro("warp_width", &DeviceInfo::warp_width)
      .def_ro("max_group_items", &DeviceInfo::max_group_items)
      .def_ro("global_memory_bytes", &DeviceInfo::global_memory_bytes)
      .def_ro("max_allocation_bytes", &DeviceInfo::max_allocation_bytes)
      .def_ro("local_memory_bytes", &DeviceInfo::local_memory_bytes)
      .def_ro("shares_host_memory", &DeviceInfo::shares_host_memory)
      .def_ro("has_fp64", &DeviceInfo::has_fp64)
      .def_ro("extensions", &DeviceInfo::extensions);

  module.def("count_devices", [] { return unlocked([] { return weft::devices().size(); }); });
  module.def("index_of_device", [](const std::string& selector) {
    return unlocked([&] {
      const weft::Device chosen = weft::select_device(selector);
      const std::vector<weft::Device> all = weft::devices();
      return std::ranges::find(all, chosen) - all.begin();
    });
  });
}

void bind_tracing(nb::module_& module, nb::class_<Device>& device) {
  nb::class_<weft::Trace::Range>(module, "TraceRange")
      .def("__init__", [](weft::Trace::Range* range, const Device& on, std::string_view name) {
        new (range) weft::Trace::Range{weft::Trace{on.queue.context()}, name};
      });
  device
      .def_prop_ro("_is_traced",
                   [](const Device& self) { return weft::Trace{self.queue.context()}.is_on(); })
      .def("_trace_json",
           [](const Device& self) {
             return unlocked([&] { return weft::Trace{self.queue.context()}.json(); });
           })
      .def("_trace_totals", [](const Device& self) {
        nb::list totals;
        for (const weft::TraceTotal& total :
             unlocked([&] { return weft::Trace{self.queue.context()}.totals(); })) {
          totals.append(nb::make_tuple(to_string(total.kind), total.name, total.count,
                                       total.total_ms, total.min_ms, total.max_ms, total.bytes));
        }
        return totals;
      });
}

void bind_graphs(nb::module_& module, nb::class_<Device>& device) {
  nb::class_<weft::Graph>(module, "Graph")
      .def_prop_ro("commands", &weft::Graph::commands)
      .def("__str__", [](const weft::Graph& graph) { return to_string(graph); });
  device.def_prop_ro("_is_recording", &Device::is_recording)
      .def("_record",
           [](Device& self, nb::handle function, bool fuse) {
             return unlocked([&] {
               return self.queue.record(recorded(self, function),
                                        {.fuse = fuse, .on_progress = heed_interrupts});
             });
           })
      .def("_prepare",
           [](Device& self, nb::handle function) {
             unlocked([&] { self.queue.prepare(recorded(self, function), heed_interrupts); });
           })
      .def("_replay", [](Device& self, const weft::Graph& graph) {
        unlocked([&] { self.queue.replay(graph); });
      });
}

}  // namespace

bool Device::is_recording() const {
  return std::ranges::count(recording_devices, this) > 0;
}

void Device::wait() {
  if (is_recording()) {
    throw weft::InvalidArgument{
        "cannot record a call that waits for the device, since nothing runs until a replay",
        "read arrays, and use masks as indices, outside the recording"};
  }
  weft::Event end;
  bool is_done = unlocked([&] {
    end = queue.mark();
    return completes_soon(end, queue.device());
  });
  while (!is_done) {
    if (PyErr_CheckSignals() != 0) {
      was_interrupted = true;
      throw nb::python_error{};
    }
    is_done = unlocked([&] { return completes_between_checks(end); });
  }
  was_interrupted = false;
}

void bind_devices(nb::module_& module) {
  bind_hardware(module);
  nb::class_<Device> device(module, "Device");
  device
      .def("__init__",
           [](Device* self, const std::string& selector,
              const std::optional<std::filesystem::path>& trace_file, bool traces) {
             weft::ContextOptions options;
             if (traces) options.trace = {.file = trace_file.value_or("")};
             new (self) Device{unlocked([&] {
               return weft::Queue{weft::Context{weft::select_device(selector), options}};
             })};
           })
      .def("__init__",
           [](Device* self, std::uintptr_t context, std::uintptr_t queue) {
             new (self) Device{unlocked([&] {
               return weft::Queue::retain(weft::Context::retain(std::bit_cast<cl_context>(context)),
                                          std::bit_cast<cl_command_queue>(queue));
             })};
           })
      .def_prop_ro(
          "info", [](const Device& self) -> auto& { return self.queue.device().info(); })
      .def_prop_ro(
          "_queue_handle",
          [](const Device& self) { return std::bit_cast<std::uintptr_t>(self.queue.native()); })
      .def("_synchronize",
           [](Device& self) {
             self.wait();
             unlocked([&] { self.queue.finish(); });
           })
      .def_ro("_was_interrupted", &Device::was_interrupted)
      .def("_abandon", abandon)
      .def("_trim_pool", [](Device& self) { unlocked([&] { self.queue.context().trim_pool(); }); })
      .def("_pool_bytes", [](const Device& self) {
        const weft::PoolStats stats = self.queue.context().pool_stats();
        return nb::make_tuple(stats.used_bytes, stats.idle_bytes, stats.peak_bytes);
      });
  bind_tracing(module, device);
  bind_graphs(module, device);
}

}  // namespace weftcl
