find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)

# An object library, because the tests also link it against deliberately wrong ops.
add_library(heddle_commands OBJECT
  arguments.cpp arrays.cpp breakeven.cpp calibrate.cpp compare.cpp console.cpp demo.cpp devices.cpp
  difference.cpp doctor.cpp filter.cpp gemm.cpp isolated.cpp jobs.cpp json.cpp main.cpp outputs.cpp
  runner.cpp signals.cpp sort.cpp test_picture.cpp trace.cpp vector.cpp
  bench/cases.cpp bench/command.cpp bench/html.cpp bench/plain.cpp bench/plot.cpp bench/report.cpp
  bench/report_json.cpp bench/timing.cpp)
target_link_libraries(heddle_commands
  PUBLIC heddle fmt::fmt OpenMP::OpenMP_CXX TBB::tbb Threads::Threads
  PRIVATE heddle_io_headers heddle_runtime_headers CLI11::CLI11 nlohmann_json::nlohmann_json)
# It runs once, and takes half as long to compile like this.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(heddle_cli)
target_link_libraries(heddle_cli PRIVATE heddle_commands)
add_dependencies(heddle_cli heddle_plugins)
set_target_properties(heddle_cli PROPERTIES OUTPUT_NAME heddle)
install(TARGETS heddle_cli RUNTIME COMPONENT cli)
