heddle_test(text_test SOURCES parse_test.cpp)
