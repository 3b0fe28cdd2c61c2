flowprof_test_program(test_damage test_damage.c flowprof-core)
target_sources(test_damage PRIVATE analyses.c facts.c reading.c)
add_test(NAME damage COMMAND test_damage WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)

flowprof_test_program(fingerprint fingerprint.c flowprof-core)
target_sources(fingerprint PRIVATE facts.c reading.c)
