#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "queues.hpp"

namespace heddle::python {

namespace nb = nanobind;

namespace {

/// What `Method` says about each call of Heddle that `calls` makes.
template <auto Method>
auto observe(const nb::callable& calls) {
  std::invoke_result_t<decltype(Method), Queue&, std::function<void()>> findings;
  const Observer collect = [&](Queue& queue, const std::function<void()>& call) {
    for (auto& finding : (queue.*Method)(call)) findings.push_back(std::move(finding));
  };
  const auto restore = [before = observer](const Observer*) { observer = before; };
  const std::unique_ptr<const Observer, decltype(restore)> scope{observer = &collect, restore};
  calls();
  return findings;
}

}  // namespace

void bind_placement(nb::module_& module) {
  nb::class_<Prediction>(module, "Prediction", "What one device is expected to take, in seconds.")
      .def_ro("device", &Prediction::device)
      .def_ro("start", &Prediction::start)
      .def_ro("compile", &Prediction::compile)
      .def_ro("move", &Prediction::move)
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
  nb::class_<Verification>(module, "Check")
      .def_ro("samples", &Verification::samples)
      .def_ro("mismatches", &Verification::mismatches)
      .def("__str__", [](const Verification& check) { return to_string(check); });
  module.def("explain", observe<&Queue::explain>);
  module.def("verify", observe<&Queue::verify>);
  module.def("calibrate", [] { without_gil(calibrate); });
}

}  // namespace heddle::python
