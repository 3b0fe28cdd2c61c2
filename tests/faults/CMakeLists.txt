flowprof_test_program(victim victim.c flowprof Threads::Threads)
target_include_directories(victim PRIVATE ${PROJECT_SOURCE_DIR}/src)
flowprof_test_program(inquest inquest.c flowprof-core)
flowprof_python_test(kills test_kills.py LABELS heavy)

add_library(fault_injector MODULE injector.c)
target_link_libraries(fault_injector PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
flowprof_python_test(no_memory test_injection.py CASES Memory LABELS heavy)
flowprof_python_test(no_disk test_injection.py CASES Disk LABELS heavy)
set_tests_properties(no_memory PROPERTIES TIMEOUT 3600) # for FLOWPROF_EXHAUSTIVE
