# A plug-in whose toolkit is absent is left out; the library then says so when asked for the device.
if(OpenCL_FOUND)
  add_library(heddle_opencl_api INTERFACE)
  target_link_libraries(heddle_opencl_api INTERFACE OpenCL::OpenCL)
  target_compile_definitions(heddle_opencl_api INTERFACE CL_TARGET_OPENCL_VERSION=120)
  heddle_plugin(opencl
    SOURCES opencl/compiler.cpp opencl/context.cpp opencl/handle.cpp opencl/platforms.cpp
      opencl/pocl_guard.cpp opencl/stream.cpp
    LIBRARIES heddle_opencl_api)
  find_package(CLBlast QUIET)
  if(CLBlast_FOUND)
    heddle_plugin(clblast SOURCES opencl/clblast.cpp LIBRARIES clblast heddle_opencl_api)
  endif()
endif()

if(TARGET CUDA::cuda_driver AND TARGET CUDA::nvrtc)
  heddle_plugin(cuda COMPONENT cuda
    SOURCES cuda/card.cpp cuda/context.cpp cuda/platforms.cpp cuda/stream.cpp
    LIBRARIES CUDA::cuda_driver)
  # The toolkit's libcuda is a stub for linking, which must never be found at run time.
  set_target_properties(heddle_cuda_plugin PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
  # Apart, because NVRTC is large and a warm cache never needs it.
  # The folders are those of NVIDIA's Python packages, as seen from a wheel.
  set(folders ../../../nvidia/cu13/lib ../../../nvidia/cuda_nvrtc/lib ../../../nvidia/cublas/lib)
  heddle_plugin(nvrtc COMPONENT cuda SOURCES cuda/nvrtc.cpp LIBRARIES CUDA::nvrtc SEARCHES ${folders})
  if(TARGET CUDA::cublas)
    heddle_plugin(cublas COMPONENT cuda SOURCES cuda/cublas.cpp LIBRARIES CUDA::cublas
      SEARCHES ${folders})
  endif()
endif()
