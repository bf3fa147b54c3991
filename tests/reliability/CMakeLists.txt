heddle_test(reliability_test
  SOURCES cache_test.cpp fault_test.cpp faulty_driver.cpp locale_test.cpp soak_test.cpp
  LIBRARIES heddle_test_support ${CMAKE_DL_LIBS})
# So that the plug-ins call faulty_driver.cpp instead of the drivers.
set_target_properties(reliability_test PROPERTIES ENABLE_EXPORTS ON)

add_executable(leaves_work leaves_work.cpp)
target_link_libraries(leaves_work PRIVATE heddle::heddle)
add_dependencies(reliability_test leaves_work)
