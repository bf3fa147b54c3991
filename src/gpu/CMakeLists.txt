file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
foreach(path ${kernels})
  cmake_path(GET path STEM name)
  file(READ ${path} text)
  string(APPEND embedded_kernels "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
configure_file(kernel_files.cpp.in kernel_files.cpp @ONLY)

heddle_layer(gpu
  SOURCES backend.cpp buffer_pool.cpp cost.cpp device_copy.cpp executor.cpp filter_kernels.cpp
    filter_passes.cpp filter_program.cpp fused_layout.cpp fused_pass.cpp gemm.cpp gemm_native.cpp
    gemm_tensor.cpp host_bands.cpp kernel_cache.cpp kernel_source.cpp launcher.cpp measure.cpp
    parameter.cpp pass.cpp readiness.cpp residence.cpp scan.cpp search.cpp sort.cpp user_kernel.cpp
    vector.cpp wide_pass.cpp ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp
  USES ops)
