flowprof_python_test(scale_threads test_threads.py LABELS threads)
flowprof_python_test(scale_limits test_limits.py LABELS unsanitized)
