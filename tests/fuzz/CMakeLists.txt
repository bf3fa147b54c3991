# Only what parses, so that it builds quickly.
add_executable(fuzz_parsers parsers.cpp)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_parsers PRIVATE heddle_io_headers heddle_core heddle_io heddle_ops heddle_text)
