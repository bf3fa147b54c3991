find_package(hwy REQUIRED)

heddle_test(library_test
  SOURCES conformance_test.cpp filter_test.cpp gpu_kernel_test.cpp
    ../support/devices.cpp ../support/filter_cases.cpp ../support/guarded_image.cpp
  LIBRARIES heddle_runtime_headers hwy::hwy)
