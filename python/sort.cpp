#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "buffer.hpp"
#include "heddle/heddle.hpp"
#include "queues.hpp"

namespace heddle::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

std::optional<Buffer> buffer_unless_none(nb::handle array, int flags) {
  return array.is_none() ? std::nullopt : std::make_optional<Buffer>(array, flags);
}

void run_sort(nb::handle keys, nb::handle values, nb::handle sorted_keys, nb::handle sorted_values,
              bool descending, DeviceName device) {
  const Buffer in{keys, PyBUF_SIMPLE};
  const auto carried = buffer_unless_none(values, PyBUF_SIMPLE);
  const auto out = buffer_unless_none(sorted_keys, PyBUF_WRITABLE);
  const auto moved = buffer_unless_none(sorted_values, PyBUF_WRITABLE);
  on_queue(device, [&](Queue& queue) {
    if (!moved) return sort(queue, in.view(), out->view(), {descending});
    if (!out) return argsort(queue, in.view(), moved->view(), {descending});
    return sort(queue, in.view(), carried->view(), out->view(), moved->view(), {descending});
  });
}

void run_scan(nb::handle input, nb::handle sums, nb::handle total, bool inclusive,
              DeviceName device) {
  const Buffer in{input, PyBUF_SIMPLE}, out{sums, PyBUF_WRITABLE};
  const auto all = buffer_unless_none(total, PyBUF_WRITABLE);
  on_queue(device, [&](Queue& queue) {
    scan(queue, in.view(), out.view(),
         {inclusive, all ? std::optional{all->view()} : std::nullopt});
  });
}

void run_search(nb::handle sorted, nb::handle queries, nb::handle counts, bool upper,
                DeviceName device) {
  const Buffer keys{sorted, PyBUF_SIMPLE}, out{counts, PyBUF_WRITABLE};
  const auto wanted = buffer_unless_none(queries, PyBUF_SIMPLE);
  on_queue(device, [&](Queue& queue) {
    if (!wanted) return bounds(queue, keys.view(), out.view());
    return (upper ? upper_bound : lower_bound)(queue, keys.view(), wanted->view(), out.view());
  });
}

}  // namespace

void bind_sorts(nb::module_& module) {
  module.def("sort", run_sort, "keys"_a, "values"_a.none(), "sorted_keys"_a.none(),
             "sorted_values"_a.none(), "descending"_a, "device"_a.none());
  module.def("scan", run_scan, "input"_a, "sums"_a, "total"_a.none(), "inclusive"_a,
             "device"_a.none());
  module.def("search", run_search, "sorted"_a, "queries"_a.none(), "counts"_a, "upper"_a,
             "device"_a.none());
}

}  // namespace heddle::python
