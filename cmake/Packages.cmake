# The installed library, as CMake, pkg-config and Debian find it. An install may be moved.
include(CMakePackageConfigHelpers)

# Before 1.0 each minor version has its own binary interface. A wheel can hold no links.
if(NOT SKBUILD)
  set_target_properties(heddle PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
install(TARGETS heddle EXPORT heddle LIBRARY COMPONENT runtime)
install(DIRECTORY include/heddle TYPE INCLUDE COMPONENT development)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/heddle)
install(EXPORT heddle NAMESPACE heddle:: FILE heddleConfig.cmake
  DESTINATION ${cmake_folder} COMPONENT development)
write_basic_package_version_file(heddleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/heddleConfigVersion.cmake
  DESTINATION ${cmake_folder} COMPONENT development)

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/heddle.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT development)

if(NOT PROJECT_IS_TOP_LEVEL OR SKBUILD)
  return()
endif()

# CUDA's plug-ins are a package of their own, so that the rest needs nothing of NVIDIA's.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME heddle)
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "heddle-cuda, opencl-icd")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "heddle (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_CUDA_DESCRIPTION
  "The plug-ins for CUDA, which use NVIDIA's driver, NVRTC and cuBLAS where those are installed.")
include(CPack)
foreach(component runtime development cli)
  cpack_add_component(${component} GROUP main)
endforeach()
