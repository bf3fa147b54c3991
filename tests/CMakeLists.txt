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

# heddle_oclgrind_test(<name> <program> <filter> PERCENT <n> SIDE <n>): those tests, checked for races.
function(heddle_oclgrind_test name program filter)
  cmake_parse_arguments(PARSE_ARGV 3 test "" "PERCENT;SIDE" "")
  add_test(NAME Oclgrind.${name}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DFILTER=${filter}
      -DLOG=${CMAKE_CURRENT_BINARY_DIR}/oclgrind.log -P ${PROJECT_SOURCE_DIR}/tests/oclgrind.cmake)
  set(environment HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
    HEDDLE_TEST_PERCENT=${test_PERCENT} HEDDLE_TEST_SIDE=${test_SIDE})
  set_tests_properties(Oclgrind.${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "Skipped: Oclgrind" ENVIRONMENT "${environment}")
endfunction()

find_package(hwy REQUIRED)
add_library(heddle_test_support STATIC support/devices.cpp support/guarded_array.cpp
  support/numeric_cases.cpp)
target_compile_options(heddle_test_support PRIVATE -O1)
target_include_directories(heddle_test_support PRIVATE .)
target_link_libraries(heddle_test_support PUBLIC heddle heddle_runtime_headers GTest::gtest)

add_subdirectory(library)
add_subdirectory(linear)
add_subdirectory(blas)
add_subdirectory(sort)
add_subdirectory(placement)
add_subdirectory(interop)
add_subdirectory(reliability)
add_subdirectory(io)
add_subdirectory(text)
if(HEDDLE_CLI)
  add_subdirectory(cli)
endif()
if(HEDDLE_PYTHON)
  add_subdirectory(python)
endif()
if(HEDDLE_CLI AND HEDDLE_PYTHON)
  add_subdirectory(docs)
endif()

add_custom_target(runtime_tests
  DEPENDS heddle_plugins library_test placement_test interop_test reliability_test)
