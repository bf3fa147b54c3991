add_executable(tune_gpu tune_gpu.cpp)
target_link_libraries(tune_gpu PRIVATE heddle heddle_gpu_headers)

add_executable(bench_placement placement.cpp)
target_link_libraries(bench_placement PRIVATE heddle heddle_runtime_headers)
target_compile_options(bench_placement PRIVATE -O1)

add_library(heddle_bench_shim MODULE shim.cpp)
target_link_libraries(heddle_bench_shim PRIVATE heddle heddle_cpu_headers)

add_custom_target(heddle_bench)
add_dependencies(heddle_bench heddle_bench_shim heddle_cli heddle_plugins)

find_package(Boost QUIET)
find_package(OpenCL QUIET)
find_package(hwy REQUIRED)
if(Boost_FOUND AND OpenCL_FOUND)
  add_library(heddle_sort_peers MODULE EXCLUDE_FROM_ALL sort_peers.cpp)
  target_link_libraries(heddle_sort_peers
    PRIVATE Boost::headers OpenCL::OpenCL TBB::tbb hwy::hwy hwy::hwy_contrib)
  # Both are raised within Boost 1.74.
  target_compile_options(heddle_sort_peers PRIVATE -Wno-deprecated-declarations -Wno-array-bounds)
  add_dependencies(heddle_bench heddle_sort_peers)
endif()
