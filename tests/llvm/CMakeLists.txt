flowprof_python_test(llvm_profiles test_profiles.py)
flowprof_python_test(llvm_merge test_merge.py)
flowprof_python_test(llvm_tools test_tools.py LABELS heavy)
