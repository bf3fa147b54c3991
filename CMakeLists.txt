cmake_minimum_required(VERSION 4.4)
project(heddle VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Image filters, linear algebra and sorts on the CPU, CUDA and OpenCL")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Heddle needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and use a new build folder.")
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
else()
  # The option is the other project's.
  set(BUILD_TESTING OFF)
endif()
option(HEDDLE_BENCHMARKS "Build the benchmarks" ${BUILD_TESTING})
option(HEDDLE_CLI "Build the heddle program" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_PYTHON "Build the Python package for Python_EXECUTABLE" OFF)
set(HEDDLE_SANITIZE "" CACHE STRING "What -fsanitize= gets, such as address,undefined")
option(HEDDLE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCL)
find_package(CUDAToolkit 12)

add_subdirectory(src)

if(HEDDLE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(HEDDLE_CLI)
  add_subdirectory(cli)
endif()
if(HEDDLE_PYTHON)
  add_subdirectory(python)
endif()

if(HEDDLE_SANITIZE MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/Packages.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
