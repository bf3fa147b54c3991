# Only what parses, so that it builds quickly.
add_executable(fuzz_parsers parsers.cpp "$<FILTER:$<TARGET_OBJECTS:heddle_io>,EXCLUDE,program[.]cpp>")
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_parsers PRIVATE heddle_io_headers heddle_core heddle_ops heddle_text)
add_dependencies(fuzz_parsers heddle_io)
