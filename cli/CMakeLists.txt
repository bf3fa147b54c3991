find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# An object library, because the tests also link it against deliberately wrong ops.
add_library(heddle_commands OBJECT
  arguments.cpp arrays.cpp compare.cpp console.cpp demo.cpp devices.cpp difference.cpp filter.cpp
  gemm.cpp jobs.cpp json.cpp main.cpp outputs.cpp runner.cpp sort.cpp test_picture.cpp
  trace.cpp vector.cpp)
target_link_libraries(heddle_commands
  PUBLIC heddle fmt::fmt Threads::Threads
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# These run once, and take half as long to compile like this.
set_source_files_properties(arguments.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(heddle_cli)
target_link_libraries(heddle_cli PRIVATE heddle_commands)
add_dependencies(heddle_cli heddle_plugins)
set_target_properties(heddle_cli PROPERTIES OUTPUT_NAME heddle)
install(TARGETS heddle_cli RUNTIME COMPONENT cli)
