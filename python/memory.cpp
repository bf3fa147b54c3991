// Memory that Heddle allocates for Python, and the exchange of it through DLPack.
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "bindings.hpp"
#include "buffer.hpp"
#include "heddle/array.hpp"
#include "heddle/copy.hpp"
#include "heddle/cuda.hpp"
#include "queues.hpp"

namespace heddle::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using Numbers = std::vector<std::int64_t>;

nb::capsule owner_of(const View& view) {
  return {new View{view}, [](void* held) noexcept { delete static_cast<View*>(held); }};
}

nb::ndarray<nb::numpy, std::uint8_t> page_locked_bytes(std::int64_t count,
                                                       std::string_view device) {
  const View view =
      without_gil([&] { return allocate_page_locked(Device{device}, DType::u8, {count}); });
  return {view.data(), {static_cast<std::size_t>(count)}, owner_of(view)};
}

View allocate_on(DeviceName device, int dtype, const Numbers& extents) {
  const Shape shape{extents};
  if (!device) return allocate_roaming(static_cast<DType>(dtype), shape);
  return without_gil([&] { return allocate(Device{*device}, static_cast<DType>(dtype), shape); });
}

/// The package has checked that it lies within `whole`.
View part_of(const View& whole, std::int64_t offset, int dtype, const Numbers& extents,
             const Numbers& steps) {
  const Shape shape{extents};
  detail::Location location = whole.location();
  location.offset += offset;
  Strides strides{};
  std::copy_n(steps.begin(), shape.rank(), strides.begin());
  return {std::move(location), static_cast<DType>(dtype), shape, strides};
}

void copy_array(nb::handle source, nb::handle target) {
  const Buffer from{source, PyBUF_SIMPLE}, to{target, PyBUF_WRITABLE};
  without_gil([&] { copy(queue_for("auto"), from.view(), to.view()); });
}

nb::dlpack::dtype dlpack_type(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) { return nb::dtype<T>(); });
}

DType dtype_from(nb::dlpack::dtype wanted) {
  for (int i = 0; i <= static_cast<int>(DType::c128); ++i) {
    if (dlpack_type(static_cast<DType>(i)) == wanted) return static_cast<DType>(i);
  }
  throw nb::type_error(
      "a device array must hold integers, float32, float64 or their complex forms");
}

/// `card` is negative for the host.
nb::ndarray<nb::array_api> lend(const View& view, int card) {
  const std::vector<std::size_t> extents(view.shape().extents().begin(),
                                         view.shape().extents().end());
  Strides steps = view.strides();
  for (std::int64_t& step : steps) step /= size_of(view.dtype());
  return {card < 0 ? view.data() : cuda::pointer_of(view),
          extents.size(),
          extents.data(),
          owner_of(view),
          steps.data(),
          dlpack_type(view.dtype()),
          card < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(card, 0)};
}

/// `produce(stream)` gives a capsule, and makes that stream wait until the elements are written.
/// Gives the view, and whether it may be written.
std::pair<View, bool> borrow(const std::string& card, const nb::callable& produce) {
  thread_local std::map<std::string, Queue> arrivals;
  Queue& queue = *without_gil([&] { return &arrivals.try_emplace(card, card).first->second; });
  const nb::object capsule = produce(reinterpret_cast<std::uintptr_t>(cuda::stream_of(queue)));
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(capsule, writable, false);
  const auto tensor = std::make_shared<nb::ndarray<nb::ro>>(
      is_writable ? nb::ndarray<nb::ro>{writable} : nb::cast<nb::ndarray<nb::ro>>(capsule, false));
  const DType dtype = dtype_from(tensor->dtype());
  const Shape shape{std::span{tensor->shape_ptr(), tensor->ndim()}};
  Strides strides{};
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    strides[axis] = tensor->stride(axis) * size_of(dtype);
  without_gil([&] { queue.wait(); });
  if (shape.size() == 0) return {allocate(queue.device(), dtype, shape), is_writable};
  return {cuda::adopt(View{const_cast<void*>(tensor->data()), dtype, shape, strides}, tensor),
          is_writable};
}

}  // namespace

void bind_memory(nb::module_& module) {
  nb::class_<View>(module, "View")
      .def_prop_ro("dtype", [](const View& view) { return static_cast<int>(view.dtype()); })
      .def_prop_ro("shape", [](const View& view) { return as_tuple(view.shape().extents()); })
      .def_prop_ro("strides",
                   [](const View& view) {
                     return as_tuple(std::span{view.strides()}.first(view.shape().rank()));
                   })
      .def_prop_ro(
          "device",
          [](const View& view) { return without_gil([&] { return device_of(view).id(); }); })
      .def("part", part_of)
      .def("lend", lend);
  module.def("allocate", allocate_on, "device"_a.none(), "dtype"_a, "shape"_a);
  module.def("borrow", borrow);
  module.def("copy", copy_array);
  module.def("finish_all",
             [](std::string_view card) { without_gil([&] { cuda::finish_all(Device{card}); }); });
  module.def("page_locked_bytes", page_locked_bytes);
}

}  // namespace heddle::python
