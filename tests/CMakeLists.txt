find_package(GTest REQUIRED)
include(GoogleTest)

# heddle_test(<name> SOURCES ... [LIBRARIES ...]): one GoogleTest program, a CTest test per case.
function(heddle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  # Tests spend their time in the library, so building them fast matters more than optimising them.
  target_compile_options(${name} PRIVATE -O1)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE heddle GTest::gtest_main GTest::gmock ${test_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()
add_subdirectory(library)
add_subdirectory(io)

add_subdirectory(text)
if(HEDDLE_CLI)
  add_subdirectory(cli)
endif()
if(HEDDLE_PYTHON)
  add_subdirectory(python)
endif()
