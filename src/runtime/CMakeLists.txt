heddle_layer(runtime
  SOURCES advisor.cpp calibration.cpp call.cpp calls.cpp dispatcher.cpp exit.cpp interop.cpp
    job_line.cpp lane.cpp launch.cpp program_file.cpp queue.cpp queue_state.cpp registry.cpp
    roaming.cpp roster.cpp split.cpp split_sort.cpp test_bed.cpp verify.cpp
  USES cpu gpu io placement
  LIBRARIES Threads::Threads)
