include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

add_executable(heddle_wrong wrong_ops.cpp)
target_link_libraries(heddle_wrong PRIVATE heddle_commands)

add_library(hanging_driver MODULE bad_driver.cpp)
add_library(crashing_driver MODULE bad_driver.cpp)
target_compile_definitions(hanging_driver PRIVATE HANGS=true)
target_compile_definitions(crashing_driver PRIVATE HANGS=false)

heddle_pytest(cli
  SOURCES test_bench.py test_compare.py test_doctor.py test_filter.py test_folders.py
    test_linear.py test_placement.py test_program.py test_public_pictures.py
    test_reliability.py test_sort.py
  ENVIRONMENT HEDDLE_PROGRAM=$<TARGET_FILE:heddle_cli>
    HEDDLE_WRONG_PROGRAM=$<TARGET_FILE:heddle_wrong>
    HEDDLE_HANGING_DRIVER=$<TARGET_FILE:hanging_driver>
    HEDDLE_CRASHING_DRIVER=$<TARGET_FILE:crashing_driver>)
