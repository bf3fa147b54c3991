# A plug-in whose toolkit is absent is left out; the library then says so when asked for the device.
find_package(OpenCL)
if(OpenCL_FOUND)
  heddle_plugin(opencl
    SOURCES opencl/compiler.cpp opencl/context.cpp opencl/handle.cpp opencl/platforms.cpp
      opencl/pocl_guard.cpp opencl/stream.cpp
    LIBRARIES OpenCL::OpenCL)
  target_compile_definitions(heddle_opencl_plugin PRIVATE CL_TARGET_OPENCL_VERSION=120)
  find_package(CLBlast QUIET)
  if(CLBlast_FOUND)
    heddle_plugin(clblast SOURCES opencl/clblast.cpp LIBRARIES clblast OpenCL::OpenCL)
    target_compile_definitions(heddle_clblast_plugin PRIVATE CL_TARGET_OPENCL_VERSION=120)
  endif()
endif()

find_package(CUDAToolkit 12)
if(TARGET CUDA::cuda_driver AND TARGET CUDA::nvrtc)
  heddle_plugin(cuda
    SOURCES cuda/card.cpp cuda/context.cpp cuda/platforms.cpp cuda/stream.cpp
    LIBRARIES CUDA::cuda_driver)
  # The toolkit's libcuda is a stub for linking, which must never be found at run time.
  set_target_properties(heddle_cuda_plugin PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
  # Apart, because NVRTC is large and a warm cache never needs it.
  heddle_plugin(nvrtc SOURCES cuda/nvrtc.cpp LIBRARIES CUDA::nvrtc)
  if(TARGET CUDA::cublas)
    heddle_plugin(cublas SOURCES cuda/cublas.cpp LIBRARIES CUDA::cublas)
  endif()
endif()
