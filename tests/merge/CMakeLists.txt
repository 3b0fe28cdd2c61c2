flowprof_python_test(merge test_merge.py)
flowprof_python_test(merged_files test_files.py)
flowprof_python_test(merged_folders test_folders.py)
