# When Python_EXECUTABLE changes, FindPython would pair it with the last interpreter's headers.
if(NOT "${Python_EXECUTABLE}" STREQUAL "${HEDDLE_LAST_PYTHON}")
  get_cmake_property(stale CACHE_VARIABLES)
  list(FILTER stale INCLUDE REGEX "^(_Python_|nanobind_DIR)")
  foreach(name ${stale})
    unset(${name} CACHE)
  endforeach()
  set(HEDDLE_LAST_PYTHON "${Python_EXECUTABLE}" CACHE INTERNAL "")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(heddle_python NOMINSIZE NB_SUPPRESS_WARNINGS linear.cpp memory.cpp
  module.cpp placement.cpp queues.cpp sort.cpp)
target_link_libraries(heddle_python PRIVATE heddle)
add_dependencies(heddle_python heddle_plugins)
# The project's warnings are not for nanobind's own sources.
target_compile_options(nanobind-static PRIVATE -w)

# With <build>/python on PYTHONPATH, `import heddle` works without an install.
set(package ${CMAKE_CURRENT_BINARY_DIR}/heddle)
set_target_properties(heddle_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS heddle/*.py)
foreach(module ${modules})
  configure_file(${module} ${package} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS heddle_python LIBRARY DESTINATION . COMPONENT python)
endif()
