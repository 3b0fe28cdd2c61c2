flowprof_test_program(test_diff_statistics test_statistics.c flowprof-core PkgConfig::CMOCKA)
add_test(NAME diff_statistics COMMAND test_diff_statistics)
flowprof_python_test(diff test_diff.py)
flowprof_python_test(diff_rules test_rules.py)
