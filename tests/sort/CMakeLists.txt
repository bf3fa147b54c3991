heddle_test(sort_test
  SOURCES conformance_test.cpp sort_test.cpp
  LIBRARIES heddle_test_support hwy::hwy)

heddle_oclgrind_test(Sorts sort_test SortConformance.Short* PERCENT 6 SIDE 100)
