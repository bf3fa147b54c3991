include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

add_executable(heddle_wrong wrong_ops.cpp)
target_link_libraries(heddle_wrong PRIVATE heddle_commands)

heddle_pytest(cli
  SOURCES test_compare.py test_filter.py test_folders.py test_linear.py test_program.py
    test_public_pictures.py test_sort.py
  ENVIRONMENT HEDDLE_PROGRAM=$<TARGET_FILE:heddle_cli>
    HEDDLE_WRONG_PROGRAM=$<TARGET_FILE:heddle_wrong>)
