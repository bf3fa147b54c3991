# How Heddle's layers, plug-ins and programs are built.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's time goes on the standard headers, so the files of a target are compiled as one.
# Their private names must therefore differ.
option(HEDDLE_UNITY_BUILD "Compile each target as one file, which halves a first build" ON)
set(CMAKE_UNITY_BUILD ${HEDDLE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
# By default this warning passes over included files, which all sources then are.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wunused-const-variable=2>)

# The build tree is laid out as an install is, so that plug-ins are found in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

# Contracting a * b + c would make the bits depend on the compiler.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow
  $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${HEDDLE_WARNINGS_AS_ERRORS})

if(HEDDLE_SANITIZE)
  add_compile_options(-fsanitize=${HEDDLE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HEDDLE_SANITIZE})
endif()

# A project that adds this one may have no build type, and the kernels need an optimiser.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3 -DNDEBUG)
endif()

add_library(heddle SHARED)
# The public headers keep to C++20, which is as far as nvcc goes.
target_compile_features(heddle PUBLIC cxx_std_20)
target_include_directories(heddle PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(heddle PROPERTIES INSTALL_RPATH "$ORIGIN")

# heddle_layer(<name> SOURCES ... [USES <layer>...] [LIBRARIES ...])
# Builds the current folder into libheddle. Its headers are "<name>/...", visible through
# heddle_<name>_headers alone, so an include against the direction of USES does not build.
function(heddle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;LIBRARIES")
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  list(TRANSFORM layer_USES REPLACE ".+" "heddle_\\0_headers")
  add_library(heddle_${name}_headers INTERFACE)
  target_include_directories(heddle_${name}_headers INTERFACE ${root} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(heddle_${name}_headers INTERFACE ${layer_USES} fmt::fmt)
  add_library(heddle_${name} OBJECT ${layer_SOURCES})
  target_link_libraries(heddle_${name} PRIVATE heddle_${name}_headers ${layer_LIBRARIES})
  target_link_libraries(heddle PRIVATE heddle_${name})
endfunction()

# Nothing links the plug-ins, so programs that are built alone depend on this.
add_custom_target(heddle_plugins)
add_library(heddle_with_plugins INTERFACE)
target_link_libraries(heddle_with_plugins INTERFACE heddle)
add_dependencies(heddle_with_plugins heddle_plugins)
add_library(heddle::heddle ALIAS heddle_with_plugins)

# heddle_plugin(<name> [COMPONENT <name>] SOURCES ... LIBRARIES ... [SEARCHES <relative folder>...])
# Builds lib/heddle/<name>.so, which os::plugin_symbol loads on first use.
function(heddle_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" COMPONENT "SOURCES;LIBRARIES;SEARCHES")
  if(NOT plugin_COMPONENT)
    set(plugin_COMPONENT runtime)
  endif()
  set(search_path .. ${plugin_SEARCHES})
  list(TRANSFORM search_path PREPEND "$ORIGIN/")
  add_library(heddle_${name}_plugin MODULE ${plugin_SOURCES})
  target_link_libraries(heddle_${name}_plugin PRIVATE heddle heddle_core_headers ${plugin_LIBRARIES})
  add_dependencies(heddle_plugins heddle_${name}_plugin)
  set_target_properties(heddle_${name}_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH "${search_path}"
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/heddle)
  install(TARGETS heddle_${name}_plugin
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle COMPONENT ${plugin_COMPONENT})
endfunction()
