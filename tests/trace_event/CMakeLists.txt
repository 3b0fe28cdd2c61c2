pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
flowprof_test_program(test_json test_json.c flowprof-core PkgConfig::CMOCKA PkgConfig::YAJL)
add_test(NAME unit_json COMMAND test_json)

# The same with the scans that processors other than x86-64 get.
flowprof_test_program(test_json_portable test_json.c flowprof-core PkgConfig::CMOCKA PkgConfig::YAJL)
set(scanning reader.c token.c view.c)
list(TRANSFORM scanning PREPEND ${PROJECT_SOURCE_DIR}/src/formats/json/)
target_sources(test_json_portable PRIVATE ${scanning})
target_compile_definitions(test_json_portable PRIVATE FLP_PORTABLE)
add_test(NAME unit_json_portable COMMAND test_json_portable)

flowprof_python_test(trace_event test_reader.py)
flowprof_python_test(trace_event_corpus test_corpus.py)
