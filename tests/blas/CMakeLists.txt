include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

add_library(heddle_blas_shim MODULE shim.cpp)
target_link_libraries(heddle_blas_shim PRIVATE heddle)

heddle_pytest(blas
  SOURCES test_reference_testers.py
  ENVIRONMENT HEDDLE_BLAS_SHIM=$<TARGET_FILE:heddle_blas_shim>)
