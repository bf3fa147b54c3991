// The vector ops and matrix products of heddle._native.
#pragma once

#include <nanobind/nanobind.h>

namespace heddle::python {

void bind_linear_algebra(nanobind::module_& module);

}  // namespace heddle::python
