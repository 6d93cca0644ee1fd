#include "emulation/work_item.hpp"

namespace weft::test::emulation {
namespace {

thread_local WorkItem* running = nullptr;

void stop_running(const char* reason) {
  running->stop.reason = reason;
  running->stop.address = nullptr;
  running->fiber.suspend();
}

void on_segmentation_fault(int signal) {
  if (running != nullptr) stop_running("out of bounds");
  std::signal(signal, SIG_DFL);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void weft_emulate(const char* instruction, void* d,
                                                            const void* a, const void* b) {
  running->stop = {instruction, __builtin_return_address(0), d, a, b};
  running->fiber.suspend();
}

extern "C" [[gnu::visibility("default")]] const Position* weft_emulated_position() {
  return &running->position;
}

void WorkItem::restart() {
  fiber.restart([] {
    running->kernel->entry(running->arguments);
    stop_running("return");
  });
}

void WorkItem::run_to_next_stop() {
  running = this;
  fiber.resume();
  running = nullptr;
}

GuardHandler::GuardHandler() {
  struct sigaction action {};
  action.sa_handler = on_segmentation_fault;
  // The handler never returns to a work-item, so nothing would unblock the signal.
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, &previous_);
}

GuardHandler::~GuardHandler() {
  sigaction(SIGSEGV, &previous_, nullptr);
}

}  // namespace weft::test::emulation
