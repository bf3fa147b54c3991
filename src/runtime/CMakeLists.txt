heddle_layer(runtime
  SOURCES call.cpp calls.cpp exit.cpp job_line.cpp lane.cpp queue.cpp queue_state.cpp registry.cpp
    verify.cpp
  USES cpu gpu
  LIBRARIES Threads::Threads)
