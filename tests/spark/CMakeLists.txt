flowprof_python_test(spark test_fleet.py LABELS heavy)
# The longest test starts first, so that it does not end alone.
set_tests_properties(spark PROPERTIES COST 1000)
