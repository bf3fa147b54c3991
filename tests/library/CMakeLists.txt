find_package(hwy REQUIRED)

heddle_test(library_test
  SOURCES arguments_test.cpp conformance_test.cpp filter_test.cpp gpu_kernel_test.cpp
    buffer_pool_test.cpp memory_test.cpp process_test.cpp queue_test.cpp
    ../support/devices.cpp ../support/filter_cases.cpp ../support/guarded_image.cpp
  LIBRARIES heddle_runtime_headers hwy::hwy)

add_test(NAME Oclgrind.FindsNoRaceOrStrayAccess
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:library_test>
    -DLOG=${CMAKE_CURRENT_BINARY_DIR}/oclgrind.log -P ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.cmake)
set_tests_properties(Oclgrind.FindsNoRaceOrStrayAccess PROPERTIES
  SKIP_REGULAR_EXPRESSION "Skipped:" ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
