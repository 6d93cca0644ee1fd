#include "emulation/fiber.hpp"

#include <cstdlib>

/// Pushes the registers that a callee must keep, changes stacks, and pops the other's.
extern "C" void weft_switch_stacks(void** save_top, void* new_top);

#ifdef __x86_64__
asm(R"(
  .pushsection .text
  .globl weft_switch_stacks
  .hidden weft_switch_stacks
weft_switch_stacks:
  .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
  .endr
  ret
  .popsection
)");
#else
void weft_switch_stacks(void**, void*) {
  std::abort();
}
#endif

namespace weft::test::emulation {

void Fiber::restart(void (*body)()) {
  // What a switch pops, and the return address that a call of `body` would have pushed.
  struct Frame {
    void* registers[6];
    void (*next)();
    void* caller;
  };
  auto* frame = reinterpret_cast<Frame*>(stack_.bytes().last(sizeof(Frame)).data());
  *frame = {{}, body, nullptr};
  own_top_ = frame;
}

void Fiber::resume() {
  weft_switch_stacks(&resumers_top_, own_top_);
}

void Fiber::suspend() {
  weft_switch_stacks(&own_top_, resumers_top_);
}

}  // namespace weft::test::emulation
