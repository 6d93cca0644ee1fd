// All of Weft's C++ API.
#pragma once

#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#error "<weft/weft.hpp> needs C++20: compile with -std=c++20, or use <weft/weft.h>"
#endif

#include <weft/build_record.hpp>
#include <weft/cache.hpp>
#include <weft/context.hpp>
#include <weft/costs.hpp>
#include <weft/csr.hpp>
#include <weft/device.hpp>
#include <weft/doctor.hpp>
#include <weft/embedded.hpp>
#include <weft/error.hpp>
#include <weft/expression.hpp>
#include <weft/graph.hpp>
#include <weft/image_batch.hpp>
#include <weft/occupancy.hpp>
#include <weft/operator.hpp>
#include <weft/ops/activation.hpp>
#include <weft/ops/add.hpp>
#include <weft/ops/attention.hpp>
#include <weft/ops/bfs.hpp>
#include <weft/ops/compact.hpp>
#include <weft/ops/conv2d.hpp>
#include <weft/ops/copy.hpp>
#include <weft/ops/evaluate.hpp>
#include <weft/ops/fft.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/gemm.hpp>
#include <weft/ops/histogram.hpp>
#include <weft/ops/norm.hpp>
#include <weft/ops/pool2d.hpp>
#include <weft/ops/quantize.hpp>
#include <weft/ops/random.hpp>
#include <weft/ops/reduce.hpp>
#include <weft/ops/rope.hpp>
#include <weft/ops/sample.hpp>
#include <weft/ops/scan.hpp>
#include <weft/ops/scatter.hpp>
#include <weft/ops/scatter_add.hpp>
#include <weft/ops/softmax.hpp>
#include <weft/ops/sort.hpp>
#include <weft/ops/spmv.hpp>
#include <weft/ops/stencil.hpp>
#include <weft/ops/top_k.hpp>
#include <weft/ops/transpose.hpp>
#include <weft/pattern.hpp>
#include <weft/pipeline.hpp>
#include <weft/planners.hpp>
#include <weft/program.hpp>
#include <weft/quantized.hpp>
#include <weft/queue.hpp>
#include <weft/rect.hpp>
#include <weft/resources.hpp>
#include <weft/roofline.hpp>
#include <weft/source.hpp>
#include <weft/spirv.hpp>
#include <weft/suite.hpp>
#include <weft/trace.hpp>
#include <weft/tunable_kernel.hpp>
#include <weft/tuning.hpp>
#include <weft/user_event.hpp>
#include <weft/version.hpp>
