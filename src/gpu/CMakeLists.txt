foreach(name copy filter_common fused_load fused_run fused_step fused_store prelude_cuda
    prelude_opencl wide)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.cl)
  file(READ kernels/${name}.cl text)
  string(APPEND embedded_kernels "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
configure_file(kernel_files.cpp.in kernel_files.cpp @ONLY)

heddle_layer(gpu
  SOURCES backend.cpp buffer_pool.cpp cost.cpp device_copy.cpp executor.cpp filter_kernels.cpp
    filter_passes.cpp    filter_program.cpp fused_layout.cpp fused_pass.cpp host_bands.cpp kernel_cache.cpp
    kernel_source.cpp pass.cpp wide_pass.cpp ${CMAKE_CURRENT_BINARY_DIR}/kernel_files.cpp
  USES ops)
