include_guard(GLOBAL)

# heddle_pytest(<area> SOURCES ... ENVIRONMENT <NAME=VALUE>...): a CTest test for each file.
function(heddle_pytest area)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;ENVIRONMENT")
  find_package(Python COMPONENTS Interpreter QUIET)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import PIL, pytest, scipy, tifffile"
    RESULT_VARIABLE lacks_packages ERROR_QUIET)
  if(lacks_packages)
    message(STATUS "The ${area} tests are disabled: Python_EXECUTABLE lacks tests/requirements.txt")
  endif()
  foreach(file ${test_SOURCES})
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME ${area}.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q ${file}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${area}.${name} PROPERTIES
      DISABLED $<BOOL:${lacks_packages}>
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in "
      ENVIRONMENT "HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache;${test_ENVIRONMENT}")
  endforeach()
endfunction()
