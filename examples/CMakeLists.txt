# heddle_example(<name> [<library>...]). scripts/test-sycl builds 10_sycl, which needs DPC++.
function(heddle_example name)
  add_executable(example_${name} ${name}.cpp)
  target_compile_options(example_${name} PRIVATE -O0)
  # This shows that the public headers need no more.
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 20)
  target_link_libraries(example_${name} PRIVATE heddle::heddle ${ARGN})
  add_test(NAME Examples.${name} COMMAND example_${name})
  set_tests_properties(Examples.${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

foreach(name 01_devices 02_hello_kernel 03_vector_add 04_break_even 05_several_devices 06_gemm
    07_convolution_chain 08_sobel 09_sort)
  heddle_example(${name})
endforeach()
if(OpenCL_FOUND)
  heddle_example(11_opencl heddle_opencl_api)
endif()
if(CUDAToolkit_FOUND)
  heddle_example(12_cuda CUDA::cudart_static)
endif()
