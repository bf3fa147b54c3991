// heddle._native: the library's calls as they are. The package gives them their Python form.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "buffer.hpp"
#include "gil.hpp"
#include "heddle/heddle.hpp"
#include "queues.hpp"

namespace heddle::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

void run_filter(const Pipeline& pipeline, nb::handle image, nb::handle out, DeviceName device) {
  const Buffer input{image, PyBUF_SIMPLE};
  const Buffer output{out, PyBUF_WRITABLE};
  on_queue(device, [&](Queue& queue) { filter(queue, pipeline, input.view(), output.view()); });
}

nb::tuple output_shape(const Pipeline& pipeline, nb::handle image) {
  return as_tuple(pipeline.output_shape(Buffer{image, PyBUF_SIMPLE}.view().shape()).extents());
}

std::vector<DeviceInfo> device_infos() {
  std::vector<DeviceInfo> infos;
  for (const Device& device : without_gil(devices)) infos.push_back(device.info());
  return infos;
}

void bind_errors(nb::module_& module) {
  const nb::exception<Error> base{module, "Error"};
  const nb::exception<InputError> input{module, "InputError",
                                        nb::make_tuple(base, nb::handle{PyExc_ValueError})};
  const nb::exception<DeviceError> device{module, "DeviceError",
                                          nb::make_tuple(base, nb::handle{PyExc_RuntimeError})};
  for (const nb::handle type : {base.ptr(), input.ptr(), device.ptr()}) {
    type.attr("__module__") = "heddle";
  }
}

void bind_device(nb::module_& module) {
  nb::class_<DeviceInfo>(module, "Device", "What heddle.devices() says about one device.")
      .def_ro("id", &DeviceInfo::id)
      .def_ro("name", &DeviceInfo::name)
      .def_ro("kind", &DeviceInfo::kind)
      .def_ro("version", &DeviceInfo::version)
      .def_ro("driver_version", &DeviceInfo::driver_version)
      .def_ro("hardware", &DeviceInfo::hardware)
      .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
      .def_ro("local_memory_bytes", &DeviceInfo::local_memory_bytes)
      .def_ro("units", &DeviceInfo::units)
      .def_ro("max_group_size", &DeviceInfo::max_group_size)
      .def_ro("has_f64", &DeviceInfo::has_f64)
      .def_ro("shares_host_memory", &DeviceInfo::shares_host_memory)
      .def_ro("same_bits", &DeviceInfo::same_bits)
      .def("__str__", [](const DeviceInfo& info) { return info.id; })
      .def("__repr__", [](const DeviceInfo& info) {
        return "<heddle.Device " + info.id + ": " + info.name + ">";
      });
}

}  // namespace

NB_MODULE(_native, module) {
  // Cached pipelines, and whatever daemon threads hold, rightly outlive the interpreter.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_device(module);
  bind_linear_algebra(module);
  bind_memory(module);
  bind_placement(module);
  bind_sorts(module);
  nb::class_<Pipeline>(module, "Pipeline")
      .def("output_shape", output_shape)
      .def("halo",
           [](const Pipeline& pipeline) { return std::pair{pipeline.halo().y, pipeline.halo().x}; })
      .def("__str__", [](const Pipeline& pipeline) { return to_string(pipeline); });
  module.def("parse", [](std::string_view text) {
    return without_gil([&] { return Pipeline::parse(text); });
  });
  module.def("filter", run_filter, "pipeline"_a, "image"_a, "out"_a, "device"_a.none());
  module.def("devices", device_infos);
  module.attr("version") = version();
}

}  // namespace heddle::python
