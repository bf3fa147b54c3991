heddle_test(linear_test
  SOURCES conformance_test.cpp gemm_test.cpp pretended_device_test.cpp tensor_test.cpp
    vector_test.cpp
  LIBRARIES heddle_test_support hwy::hwy)

heddle_oclgrind_test(LinearAlgebra linear_test *.SmallProducts/*:*.VectorOps/* PERCENT 5 SIDE 70)
