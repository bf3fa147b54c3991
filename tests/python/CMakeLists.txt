include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

heddle_pytest(python
  SOURCES test_arrays.py test_dask.py test_device_arrays.py test_dlpack.py test_linear.py
    test_placement.py test_sort.py test_stages.py test_threads.py test_verify.py
  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
