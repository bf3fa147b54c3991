include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

heddle_test(snippets_test SOURCES snippets_test.cpp)
heddle_pytest(docs SOURCES test_docs.py
  ENVIRONMENT HEDDLE_PROGRAM=$<TARGET_FILE:heddle_cli> PYTHONPATH=${PROJECT_BINARY_DIR}/python)
