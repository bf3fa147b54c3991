heddle_layer(core
  SOURCES cache.cpp crew.cpp dtype.cpp fork.cpp installed.cpp layout.cpp os.cpp parallel.cpp
    shape.cpp strided.cpp version.cpp view.cpp warning.cpp
  LIBRARIES TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")
