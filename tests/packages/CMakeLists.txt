# A project of a user's, which scripts/test-packages builds outside the tree.
cmake_minimum_required(VERSION 4.4)
project(app LANGUAGES CXX)

if(HEDDLE_URL)
  include(FetchContent)
  FetchContent_Declare(heddle GIT_REPOSITORY ${HEDDLE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(heddle)
else()
  find_package(heddle 0.1 REQUIRED)
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE heddle::heddle)
