# The sanitizers cannot start under a cap on address space.
flowprof_python_test(limits test_limits.py LABELS heavy unsanitized)
