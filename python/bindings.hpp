// The parts of heddle._native.
#pragma once

#include <nanobind/nanobind.h>

namespace heddle::python {

void bind_linear_algebra(nanobind::module_& module);
void bind_memory(nanobind::module_& module);
void bind_placement(nanobind::module_& module);
void bind_sorts(nanobind::module_& module);

}  // namespace heddle::python
