// Running library calls without the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <thread>

namespace heddle::python {

// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its
// stack, which aborts the process in C++ code. Such a thread sleeps here instead, as in 3.14.
inline void take_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours{1});
  }
}

template <class Function>
auto without_gil(const Function& function) {
  const std::unique_ptr<PyThreadState, decltype(&take_gil)> state{PyEval_SaveThread(), take_gil};
  return function();
}

}  // namespace heddle::python
