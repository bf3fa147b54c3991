#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "buffer.hpp"
#include "heddle/gemm.hpp"
#include "heddle/vector.hpp"
#include "queues.hpp"

namespace heddle::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

template <class Kind>
void bind_kinds(nb::module_& module, const char* name, Kind last) {
  nb::enum_<Kind> kinds{module, name};
  for (int i = 0; i <= static_cast<int>(last); ++i)
    kinds.value(name_of(static_cast<Kind>(i)).data(), static_cast<Kind>(i));
}

void run_elementwise(Elementwise kind, nb::handle x, nb::handle y, nb::handle out, double alpha,
                     DeviceName device) {
  const Buffer first{x, PyBUF_SIMPLE}, second{y, PyBUF_SIMPLE}, result{out, PyBUF_WRITABLE};
  on_queue(device, [&](Queue& queue) {
    elementwise(queue, kind, first.view(), second.view(), result.view(), alpha);
  });
}

double run_reduce(Reduction kind, nb::handle x, nb::handle y, DeviceName device) {
  const Buffer first{x, PyBUF_SIMPLE}, second{y, PyBUF_SIMPLE};
  return visit_real(first.view().dtype() == DType::f32 ? DType::f32 : DType::f64, [&](auto result) {
    on_queue(device, [&](Queue& queue) {
      reduce(queue, kind, first.view(), second.view(), view(&result, Shape{}));
    });
    return static_cast<double>(result);
  });
}

/// NumPy transposes by itself, so a conjugate alone is the conjugate transpose of that.
View oriented(const Buffer& matrix, Transpose transpose) {
  return transpose == Transpose::none ? matrix.view() : matrix.view().transposed();
}

void multiply(nb::handle a, nb::handle b, nb::handle out, const GemmOptions& options,
              DeviceName device) {
  const Buffer left{a, PyBUF_SIMPLE}, right{b, PyBUF_SIMPLE}, result{out, PyBUF_WRITABLE};
  on_queue(device, [&](Queue& queue) {
    const View first = oriented(left, options.transpose_a);
    const View second = oriented(right, options.transpose_b);
    second.shape().rank() == 1 ? gemv(queue, first, second, result.view(), options)
                               : gemm(queue, first, second, result.view(), options);
  });
}

}  // namespace

void bind_linear_algebra(nb::module_& module) {
  bind_kinds(module, "Elementwise", Elementwise::axpy);
  bind_kinds(module, "Reduction", Reduction::norm);
  nb::class_<GemmOptions>(module, "GemmOptions")
      .def("__init__", [](GemmOptions* options, std::complex<double> alpha,
                          std::complex<double> beta, bool conjugate_a, bool conjugate_b,
                          std::string_view engine) {
        const auto form = [](bool conjugate) {
          return conjugate ? Transpose::conjugate : Transpose::none;
        };
        new (options)
            GemmOptions{alpha, beta, form(conjugate_a), form(conjugate_b), parse_engine(engine)};
      });
  module.def("elementwise", run_elementwise, "kind"_a, "x"_a, "y"_a, "out"_a, "alpha"_a,
             "device"_a.none());
  module.def("reduce", run_reduce, "kind"_a, "x"_a, "y"_a, "device"_a.none());
  module.def("product_shape", [](nb::handle a, nb::handle b) {
    return as_tuple(product_shape(Buffer{a, PyBUF_SIMPLE}.view().shape(),
                                  Buffer{b, PyBUF_SIMPLE}.view().shape())
                        .extents());
  });
  module.def("multiply", multiply, "a"_a, "b"_a, "out"_a, "options"_a, "device"_a.none());
}

}  // namespace heddle::python
