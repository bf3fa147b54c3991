add_executable(tune_gpu tune_gpu.cpp)
target_link_libraries(tune_gpu PRIVATE heddle heddle_gpu_headers)
