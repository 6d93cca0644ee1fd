// Every function of the C API, with each pointer that it needs made null in turn.
#include <tuple>
#include <utility>

#include "interop/application.hpp"

namespace weft::test {
namespace {

/// Arguments that are given as null, which the function allows, stay so.
template <class... Parameters>
void check_nulls(weft_status (*function)(Parameters...),
                 std::type_identity_t<Parameters>... arguments) {
  const auto try_null = [&]<std::size_t i>(std::integral_constant<std::size_t, i>) {
    std::tuple changed{arguments...};
    if constexpr (std::is_pointer_v<std::tuple_element_t<i, decltype(changed)>>) {
      if (std::exchange(std::get<i>(changed), nullptr) == nullptr) return;
      CAPTURE(i);
      CHECK_CONTAINS(refusal(std::apply(function, changed)), "weft_", "' is null");
    }
  };
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    (try_null(std::integral_constant<std::size_t, i>{}), ...);
  }
  (std::index_sequence_for<Parameters...>{});
}

}  // namespace

TEST_CASE_FIXTURE(CApi, "C: null pointers are errors") {
  constexpr std::nullptr_t none{};
  const std::string path = source_dir() / "examples/add.cl";
  const std::string module = read_text(source_dir() / "spirv/add.spvasm");
  std::size_t count = 0;
  cl_device_id device = nullptr;
  weft_context* new_context = nullptr;
  weft_queue* new_queue = nullptr;
  weft_program *program = nullptr, *new_program = nullptr;
  weft_kernel *kernel = nullptr, *new_kernel = nullptr;
  weft_csr *matrix = nullptr, *new_matrix = nullptr;
  const char* text = nullptr;
  cl::Event marker;
  app.queue.enqueueMarkerWithWaitList(nullptr, &marker);
  cl_event events[] = {marker(), nullptr};
  const weft_view* v = zeros<int>({2});
  REQUIRE_OK(weft_build_file(context, path.c_str(), none, &program));
  REQUIRE_OK(weft_kernel_create(program, "add", &kernel));
  REQUIRE_OK(weft_csr_create(queue, 1, v, v, none, &matrix));

  check_nulls(weft_devices, 1, &device, &count);
  check_nulls(weft_select_device, none, &device);
  check_nulls(weft_context_create, app.device(), none, &new_context);
  check_nulls(weft_context_wrap, app.context(), none, &new_context);
  check_nulls(weft_context_trim_pool, context);
  check_nulls(weft_queue_create, context, none, none, &new_queue);
  check_nulls(weft_queue_wrap, context, app.queue(), &new_queue);
  check_nulls(weft_queue_after, queue, 1, events);
  CHECK_CONTAINS(refusal(weft_queue_after(queue, 2, events)), "is null");
  check_nulls(weft_queue_finish, queue);
  check_nulls(weft_build_source, context, "", none, &new_program);
  check_nulls(weft_build_spirv, context, module.size(), module.data(), none, &new_program);
  check_nulls(weft_build_file, context, path.c_str(), none, &new_program);
  check_nulls(weft_program_record, program, none, "key", &text);
  check_nulls(weft_kernel_create, program, "add", &new_kernel);
  const weft_geometry items{WEFT_ITEMS, 1, {1}, {}, 0};
  const weft_value argument = weft_int(0);
  weft_range range{};
  check_nulls(weft_launch, queue, kernel, &items, 1, &argument, none);
  check_nulls(weft_plan, queue, kernel, &items, 1, &argument, &range);

  const weft_calls no_calls = [](weft_queue*, void*) -> weft_status { return WEFT_OK; };
  weft_graph *graph = nullptr, *new_graph = nullptr;
  cl_mem memory = nullptr;
  REQUIRE_OK(weft_queue_record(queue, no_calls, none, none, none, &graph));
  check_nulls(weft_queue_prepare, queue, no_calls, none, none);
  check_nulls(weft_queue_record, queue, no_calls, none, none, none, &new_graph);
  check_nulls(weft_queue_temporary, queue, 4, &memory);
  check_nulls(weft_queue_replay, queue, graph, none);
  CHECK(weft_graph_description(none) == nullptr);
  weft_graph_release(graph);

  check_nulls(weft_evaluate, queue, "1", none, v, none, none);
  for (const auto function : {weft_reduce, weft_argmin, weft_argmax}) {
    check_nulls(function, queue, "1", none, v, none, none);
  }
  for (const auto function :
       {weft_scan, weft_sort, weft_histogram, weft_copy, weft_transpose, weft_softmax,
        weft_layer_norm, weft_rms_norm, weft_sample, weft_argsort}) {
    check_nulls(function, queue, v, v, none, none);
  }
  for (const auto function : {weft_add, weft_gather, weft_scatter_add, weft_stencil, weft_gemm,
                              weft_conv2d, weft_rope, weft_scatter, weft_top_k}) {
    check_nulls(function, queue, v, v, v, none, none);
  }
  for (const auto function : {weft_compact, weft_sort_by_key, weft_attention}) {
    check_nulls(function, queue, v, v, v, v, none, none);
  }
  for (const auto function : {weft_fft, weft_ifft, weft_rfft, weft_irfft})
    check_nulls(function, queue, v, v, none, none);
  check_nulls(weft_random, queue, v, none, none);
  const std::size_t no_rows[] = {0, 32};
  const weft_view weights{nullptr, WEFT_Q8_0, 2, no_rows, nullptr, 0};
  check_nulls(weft_quantize, queue, v, &weights, none, none);
  check_nulls(weft_dequantize, queue, &weights, v, none, none);
  check_nulls(weft_batch_norm, queue, v, "given", v, v, v, none, none);
  check_nulls(weft_pool2d, queue, "max", v, v, none, none);
  check_nulls(weft_csr_create, queue, 1, v, v, none, &new_matrix);
  check_nulls(weft_spmv, queue, matrix, v, v, none, none);
  check_nulls(weft_bfs, queue, matrix, 0, v, none, none);
  std::size_t shape[] = {1, 1, 1, 1};
  check_nulls(weft_conv2d_shape, shape, shape, none, shape);
  check_nulls(weft_pool2d_shape, shape, none, shape);

  CHECK(weft_context_native(none) == nullptr);
  CHECK(weft_queue_native(none) == nullptr);
  CHECK(weft_program_native(none, none) == nullptr);
  CHECK(weft_kernel_native(none, none) == nullptr);
  // The new ones are all null, since each call failed.
  weft_context_release(new_context);
  weft_queue_release(new_queue);
  for (weft_program* each : {program, new_program}) weft_program_release(each);
  for (weft_kernel* each : {kernel, new_kernel}) weft_kernel_release(each);
  for (weft_csr* each : {matrix, new_matrix}) weft_csr_release(each);
}

}  // namespace weft::test
