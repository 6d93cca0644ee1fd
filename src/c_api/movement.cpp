// The suite's operations that move, order and count elements.
#include <weft/ops/compact.hpp>
#include <weft/ops/copy.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/histogram.hpp>
#include <weft/ops/scatter.hpp>
#include <weft/ops/scatter_add.hpp>
#include <weft/ops/sort.hpp>
#include <weft/ops/stencil.hpp>
#include <weft/ops/top_k.hpp>
#include <weft/ops/transpose.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

namespace {

SortOptions sort_options(const weft_named* list) {
  SortOptions chosen;
  read_options(
      list,
      {{"descending", chosen.descending}, {"axis", chosen.axis}, {"variant", chosen.variant}});
  return chosen;
}

}  // namespace

weft_status weft_compact(weft_queue* queue, const weft_view* values, const weft_view* flags,
                         const weft_view* kept, const weft_view* count, const weft_named* options,
                         cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    CompactOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return compact(on, view_of(on, "values", values), view_of(on, "flags", flags),
                   view_of(on, "kept", kept), view_of(on, "count", count), chosen);
  });
}

weft_status weft_sort(weft_queue* queue, const weft_view* keys, const weft_view* sorted_keys,
                      const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    const SortOptions chosen = sort_options(options);
    return sort(on, view_of(on, "keys", keys), view_of(on, "sorted_keys", sorted_keys), chosen);
  });
}

weft_status weft_sort_by_key(weft_queue* queue, const weft_view* keys, const weft_view* values,
                             const weft_view* sorted_keys, const weft_view* sorted_values,
                             const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    const SortOptions chosen = sort_options(options);
    return sort_by_key(on, view_of(on, "keys", keys), view_of(on, "values", values),
                       view_of(on, "sorted_keys", sorted_keys),
                       view_of(on, "sorted_values", sorted_values), chosen);
  });
}

weft_status weft_argsort(weft_queue* queue, const weft_view* keys, const weft_view* indices,
                         const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    const SortOptions chosen = sort_options(options);
    return argsort(on, view_of(on, "keys", keys), view_of(on, "indices", indices), chosen);
  });
}

weft_status weft_top_k(weft_queue* queue, const weft_view* x, const weft_view* values,
                       const weft_view* indices, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    TopKOptions chosen;
    read_options(options,
                 {{"axis", chosen.axis}, {"largest", chosen.largest}, {"variant", chosen.variant}});
    return top_k(on, view_of(on, "x", x), view_of(on, "values", values),
                 view_of(on, "indices", indices), chosen);
  });
}

weft_status weft_histogram(weft_queue* queue, const weft_view* values, const weft_view* counts,
                           const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    HistogramOptions chosen;
    read_options(options,
                 {{"lower", chosen.lower}, {"upper", chosen.upper}, {"variant", chosen.variant}});
    return histogram(on, view_of(on, "values", values), view_of(on, "counts", counts), chosen);
  });
}

weft_status weft_copy(weft_queue* queue, const weft_view* from, const weft_view* to,
                      const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    CopyOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return copy(on, view_of(on, "from", from), view_of(on, "to", to), chosen);
  });
}

weft_status weft_transpose(weft_queue* queue, const weft_view* from, const weft_view* to,
                           const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    TransposeOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return transpose(on, view_of(on, "from", from), view_of(on, "to", to), chosen);
  });
}

weft_status weft_gather(weft_queue* queue, const weft_view* table, const weft_view* indices,
                        const weft_view* out, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    GatherOptions chosen;
    read_options(options, {{"check_indices", chosen.check_indices}, {"variant", chosen.variant}});
    const auto pick = [&](const auto& rows) {
      return gather(on, rows, view_of(on, "indices", indices), view_of(on, "out", out), chosen);
    };
    return is_quantized(table) ? pick(quantized_view_of(on, "table", table))
                               : pick(view_of(on, "table", table));
  });
}

weft_status weft_scatter(weft_queue* queue, const weft_view* updates, const weft_view* indices,
                         const weft_view* target, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    ScatterOptions chosen;
    read_options(options, {{"axis", chosen.axis},
                           {"check_indices", chosen.check_indices},
                           {"variant", chosen.variant}});
    return scatter(on, view_of(on, "updates", updates), view_of(on, "indices", indices),
                   view_of(on, "target", target), chosen);
  });
}

weft_status weft_scatter_add(weft_queue* queue, const weft_view* updates, const weft_view* indices,
                             const weft_view* target, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    ScatterAddOptions chosen;
    read_options(options, {{"check_indices", chosen.check_indices}, {"variant", chosen.variant}});
    return scatter_add(on, view_of(on, "updates", updates), view_of(on, "indices", indices),
                       view_of(on, "target", target), chosen);
  });
}

weft_status weft_stencil(weft_queue* queue, const weft_view* in, const weft_view* filter,
                         const weft_view* out, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    StencilOptions chosen;
    read_options(options, {{"border", chosen.border, {"zero", "clamp", "mirror"}},
                           {"flip", chosen.flip},
                           {"variant", chosen.variant}});
    return stencil(on, view_of(on, "in", in), view_of(on, "filter", filter),
                   view_of(on, "out", out), chosen);
  });
}
