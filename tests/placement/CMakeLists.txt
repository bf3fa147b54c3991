heddle_test(placement_test
  SOURCES auto_test.cpp choice_test.cpp split_test.cpp
  LIBRARIES heddle_test_support)
