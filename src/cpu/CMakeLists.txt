find_package(hwy REQUIRED)

set(kernels gemm_kernels.cpp row_kernels.cpp scan_kernels.cpp sort_kernels.cpp
  vector_kernels.cpp)
heddle_layer(cpu
  SOURCES backend.cpp box.cpp cblas.cpp filter.cpp gemm.cpp scan.cpp search.cpp sort.cpp
    sort_numbers.cpp tile.cpp tile_layout.cpp tile_pixels.cpp vector.cpp ${kernels}
  USES ops
  LIBRARIES hwy::hwy hwy::hwy_contrib)
# These take long by themselves, and a larger file would change what is inlined.
set_source_files_properties(gemm.cpp sort.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Kept are AVX2, AVX-512, NEON and plain code. x86 sets without FMA gain nothing over plain code,
# and vectors of unknown length cannot be held in arrays.
set_source_files_properties(${kernels} PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -falign-loops=32)
