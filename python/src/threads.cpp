#include "threads.hpp"

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

namespace weftcl {
namespace {

thread_local bool traces = false;

// The GIL guards these two.
std::size_t unlocked_calls = 0;
std::optional<std::thread::id> exiting_thread;

/// A lock-free stack of references that wait for the GIL.
struct Dropped {
  nb::object owner;
  Dropped* next = nullptr;
};
std::atomic<Dropped*> dropped = nullptr;

void release_dropped() {
  if (dropped.load(std::memory_order_relaxed) == nullptr) return;
  for (Dropped* each = dropped.exchange(nullptr); each != nullptr;)
    delete std::exchange(each, each->next);
}

void check_not_exiting() {
  if (!exiting_thread || *exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error{};
}

void stop_other_threads() {
  exiting_thread = std::this_thread::get_id();
  while (unlocked_calls > 0) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

}  // namespace

bool is_tracing() {
  return traces;
}

Unlocked::Unlocked() {
  if (traces) {
    throw nb::type_error(
        "a fused function can only compute element by element, slice and reduce\n"
        "  do the rest outside it, or use weftcl.record");
  }
  release_dropped();
  check_not_exiting();
  ++unlocked_calls;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  PyEval_RestoreThread(state_);
  --unlocked_calls;
}

void check_interrupts() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error{};
  check_not_exiting();
}

std::shared_ptr<const void> share(nb::object owner) {
  return std::shared_ptr<Dropped>{new Dropped{std::move(owner)}, [](Dropped* entry) {
                                    entry->next = dropped.load();
                                    while (!dropped.compare_exchange_weak(entry->next, entry)) {
                                    }
                                  }};
}

void bind_threads(nb::module_& module) {
  module.def("is_tracing", is_tracing);
  module.def("set_tracing", [](bool is_on) { traces = is_on; });
  module.def("stop_other_threads", stop_other_threads);
  module.def("forget_other_threads", [] { unlocked_calls = 0; });
}

}  // namespace weftcl
