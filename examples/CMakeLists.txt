foreach(name edges particles two_devices)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE heddle::heddle)
  add_dependencies(example_${name} heddle_plugins)
  add_test(NAME Examples.${name} COMMAND example_${name})
  set_tests_properties(Examples.${name} PROPERTIES
    ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
