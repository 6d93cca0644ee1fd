#include "interop/application.hpp"

namespace weft::test {
namespace {

struct Step {
  const weft_view *x, *y;
  std::size_t programs = 0;
};

/// y += 2 * x, through a temporary.
weft_status make_step(weft_queue* queue, void* data) {
  const Step& step = *static_cast<Step*>(data);
  weft_view doubled = *step.x;
  cl_event event = nullptr;
  weft_status status = weft_queue_temporary(queue, 3 * sizeof(float), &doubled.memory);
  if (status == WEFT_OK) status = weft_add(queue, step.x, step.x, &doubled, nullptr, &event);
  CHECK(event == nullptr);
  return status != WEFT_OK ? status : weft_add(queue, &doubled, step.y, step.y, nullptr, nullptr);
}

void count_programs(std::size_t done, std::size_t, void* data) {
  static_cast<Step*>(data)->programs = done;
}

}  // namespace

TEST_CASE_FIXTURE(CApi, "C: calls are prepared, recorded, fused and replayed") {
  Step step{array<float>({1, 2, 3}), array<float>({10, 20, 30})};
  REQUIRE_OK(weft_queue_prepare(queue, make_step, count_programs, &step));
  CHECK(step.programs == 1);
  weft_graph *fused = nullptr, *plain = nullptr;
  REQUIRE_OK(weft_queue_record(queue, make_step, nullptr, &step, nullptr, &fused));
  REQUIRE_OK(
      weft_queue_record(queue, make_step, nullptr, &step, List{{"fuse", weft_int(0)}}, &plain));
  CHECK(read(step.y) == std::vector<float>{10, 20, 30});
  CHECK_CONTAINS(weft_graph_description(fused), "1 add + 2 add, fused");
  CHECK_CONTAINS(weft_graph_description(plain), "2 calls as 2 commands");

  cl::Event done;
  REQUIRE_OK(weft_queue_replay(queue, fused, nullptr));
  REQUIRE_OK(weft_queue_replay(queue, plain, &done()));
  weft_graph_release(fused);
  weft_graph_release(plain);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(read(step.y) == std::vector<float>{14, 28, 42});
}

TEST_CASE_FIXTURE(CApi, "C: a recording within another may use that one's temporaries") {
  Step step{array<float>({1, 2, 3}), array<float>({10, 20, 30})};
  const weft_calls make_outer = [](weft_queue* on, void* data) {
    const Step& whole = *static_cast<Step*>(data);
    weft_view doubled = *whole.x;
    CHECK(weft_queue_temporary(on, 3 * sizeof(float), &doubled.memory) == WEFT_OK);
    CHECK(weft_add(on, whole.x, whole.x, &doubled, nullptr, nullptr) == WEFT_OK);
    Step rest{&doubled, whole.y};
    weft_graph* inner = nullptr;
    CHECK(weft_queue_record(on, make_step, nullptr, &rest, nullptr, &inner) == WEFT_OK);
    const weft_status status = weft_queue_replay(on, inner, nullptr);
    weft_graph_release(inner);
    return status;
  };
  weft_graph* graph = nullptr;
  REQUIRE_OK(weft_queue_record(queue, make_outer, nullptr, &step, nullptr, &graph));
  REQUIRE_OK(weft_queue_replay(queue, graph, nullptr));
  weft_graph_release(graph);
  CHECK(read(step.y) == std::vector<float>{14, 28, 42});
}

TEST_CASE_FIXTURE(CApi, "C: a failure within a recording comes out with its message") {
  Step misshapen{array<float>({1, 2, 3}), array<float>({1, 2})};
  weft_graph* graph = nullptr;
  CHECK_CONTAINS(refusal(weft_queue_record(queue, make_step, nullptr, &misshapen, nullptr, &graph)),
                 "add");
  CHECK(graph == nullptr);
  const weft_calls wait = [](weft_queue* on, void*) { return weft_queue_finish(on); };
  CHECK_CONTAINS(refusal(weft_queue_record(queue, wait, nullptr, nullptr, nullptr, &graph)),
                 "cannot record", "finish");
  cl_mem memory = nullptr;
  CHECK_CONTAINS(refusal(weft_queue_temporary(queue, 4, &memory)), "only for the calls of");
  REQUIRE_OK(weft_queue_finish(queue));
}

}  // namespace weft::test
