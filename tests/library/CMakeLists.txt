heddle_test(library_test
  SOURCES arguments_test.cpp conformance_test.cpp filter_test.cpp gpu_kernel_test.cpp
    buffer_pool_test.cpp memory_test.cpp process_test.cpp queue_test.cpp
    ../support/filter_cases.cpp
  LIBRARIES heddle_test_support hwy::hwy)

heddle_oclgrind_test(Filters library_test GpuKernels.*:Memory.Fills* PERCENT 50 SIDE 70)
