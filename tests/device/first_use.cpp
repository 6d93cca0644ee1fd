// first_use ENTRY...: a thread for each, and all make the process's first call at once. Each gets
// to a device its own way, and runs a kernel there. The main thread never calls Weft.
#include <atomic>
#include <cstdio>
#include <latch>
#include <string_view>
#include <thread>

#include <weft/weft.h>
#include <weft/weft.hpp>

namespace {

weft::Context enter(std::string_view entry) {
  if (entry == "list" && weft::devices().empty()) throw weft::Error{"no device is listed"};
  if (entry == "c") {
    cl_device_id device = nullptr;
    if (weft_select_device(nullptr, &device) != WEFT_OK) throw weft::Error{weft_error_message()};
    return weft::Context{weft::Device::retain(device)};
  }
  const weft::Context context{weft::select_device()};
  return entry == "retain" ? weft::Context::retain(context.native()) : context;
}

bool computes(const weft::Context& context) {
  weft::Queue queue{context};
  const auto program = context.build(weft::Source{"kernel void k(global int* x) { *x += 2; }"});
  const auto number = queue.upload(std::vector{40});
  queue.launch(program.kernel("k"), weft::Items{1}, number);
  return queue.download(number)[0] == 42;
}

}  // namespace

int main(int argc, char** argv) {
  std::latch together{argc - 1};
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  for (const char* entry : std::span{argv + 1, argv + argc}) {
    threads.emplace_back([&, entry] {
      together.arrive_and_wait();
      try {
        right += computes(enter(entry)) ? 1 : 0;
      } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", entry, error.what());
      }
    });
  }
  threads.clear();
  return right == argc - 1 ? 0 : 1;
}
