// No driver here withholds a command's writes until a wait, so these tests watch the calls.
#include <dlfcn.h>

#include <chrono>
#include <thread>

#include "device/opencl.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

thread_local cl_event last_awaited = nullptr;

TEST_CASE("an event that is found complete has been waited for") {
  Queue queue = make_queue();
  Buffer<int> buffer{queue.context(), 16};
  const Event fill = queue.fill(buffer, 7);
  last_awaited = nullptr;

  SUBCASE("by done") {
    while (!fill.done()) std::this_thread::yield();
    CHECK(last_awaited == fill.native());
  }
  SUBCASE("by a timed wait") {
    fill.wait(std::chrono::minutes{1});
    CHECK(last_awaited == fill.native());
  }
  SUBCASE("by a timed finish") {
    queue.finish(std::chrono::minutes{1});
    CHECK(last_awaited != nullptr);
  }
}

}  // namespace
}  // namespace weft::test

extern "C" [[gnu::visibility("default")]] cl_int CL_API_CALL
clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  if (num_events > 0) weft::test::last_awaited = event_list[0];
  auto* next = reinterpret_cast<decltype(&clWaitForEvents)>(dlsym(RTLD_NEXT, __func__));
  return next(num_events, event_list);
}
