add_executable(example_edges edges.cpp)
target_link_libraries(example_edges PRIVATE heddle::heddle)
add_test(NAME Examples.Edges COMMAND example_edges)
