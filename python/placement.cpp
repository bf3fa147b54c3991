#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "queues.hpp"

namespace heddle::python {

namespace nb = nanobind;

void bind_placement(nb::module_& module) {
  nb::class_<Prediction>(module, "Prediction", "What one device is expected to take, in seconds.")
      .def_ro("device", &Prediction::device)
      .def_ro("start", &Prediction::start)
      .def_ro("compile", &Prediction::compile)
      .def_ro("credit", &Prediction::credit)
      .def_ro("transfer", &Prediction::transfer)
      .def_ro("kernel", &Prediction::kernel)
      .def_prop_ro("total", &Prediction::total)
      .def_ro("share", &Prediction::share)
      .def_ro("excluded", &Prediction::excluded);
  nb::class_<Placement>(module, "Placement", "What heddle.explain() says about one call.")
      .def_ro("op", &Placement::op)
      .def_ro("predictions", &Placement::predictions)
      .def_ro("chosen", &Placement::chosen)
      .def_ro("reason", &Placement::reason)
      .def_ro("calibrated", &Placement::calibrated)
      .def("__repr__", [](const Placement& placement) { return to_string(placement); });
  module.def("explain", [](const nb::callable& calls) {
    std::vector<Placement> placements;
    const auto restore = [](std::vector<Placement>*) { explained = nullptr; };
    const std::unique_ptr<std::vector<Placement>, decltype(restore)> scope{explained = &placements,
                                                                           restore};
    calls();
    return placements;
  });
  module.def("calibrate", [] { without_gil(calibrate); });
}

}  // namespace heddle::python
