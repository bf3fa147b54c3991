find_package(nlohmann_json REQUIRED)

heddle_layer(placement
  SOURCES breakeven.cpp choice.cpp explanation.cpp history.cpp load.cpp probes.cpp profile.cpp
    profile_file.cpp
  USES ops
  LIBRARIES nlohmann_json::nlohmann_json)
set_source_files_properties(profile_file.cpp PROPERTIES COMPILE_OPTIONS -O1)
