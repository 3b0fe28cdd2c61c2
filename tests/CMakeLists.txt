pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Labels: `heavy` runs only under `./run test --all`; `threads` also runs under TSan;
# `unsanitized` stays out of the sanitizer builds.
function(flowprof_python_test name file)
    cmake_parse_arguments(arg "" "" "LABELS;CASES" ${ARGN})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${arg_CASES})
    set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support FLOWPROF_BUILD=${PROJECT_BINARY_DIR}
                    FLOWPROF_SANITIZE=${FLOWPROF_SANITIZE})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

function(flowprof_test_program name source)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

flowprof_test_program(dump_trace support/dump_trace.c flowprof-core)
flowprof_test_program(workload programs/workload.c flowprof::trace Threads::Threads)
flowprof_test_program(plugin_host programs/plugin_host.c Threads::Threads ${CMAKE_DL_LIBS})
flowprof_test_program(count_events programs/count_events.c flowprof flowprof-core Threads::Threads)
add_test(NAME collector_threads COMMAND count_events)
set_tests_properties(collector_threads PROPERTIES LABELS threads)

foreach(unit base collector native present)
    flowprof_test_program(test_${unit} unit/test_${unit}.c flowprof-core PkgConfig::CMOCKA)
    add_test(NAME unit_${unit} COMMAND test_${unit})
endforeach()

flowprof_python_test(summary e2e/test_summary.py)
flowprof_python_test(verdict e2e/test_verdict.py)
flowprof_python_test(why e2e/test_why.py)
flowprof_python_test(why_properties e2e/test_why_properties.py)
flowprof_python_test(format e2e/test_format.py)
flowprof_python_test(command_line e2e/test_command_line.py)
flowprof_python_test(record e2e/test_record.py)
flowprof_python_test(record_faults e2e/test_record_faults.py)
flowprof_python_test(own_file e2e/test_own_file.py LABELS threads)
flowprof_python_test(packaging e2e/test_packaging.py LABELS unsanitized)
flowprof_python_test(python e2e/test_python.py LABELS unsanitized)
flowprof_python_test(arm64 e2e/test_arm64.py LABELS heavy)

# Without libFuzzer the targets are still compiled, so that they cannot rot.
foreach(target native_file native_payload shared_memory)
    if(FLOWPROF_FUZZ)
        flowprof_test_program(fuzz_${target} fuzz/${target}.c flowprof-core -fsanitize=fuzzer)
        target_sources(fuzz_${target} PRIVATE fuzz/analyses.c)
    else()
        add_library(fuzz_${target} OBJECT fuzz/${target}.c fuzz/analyses.c)
        target_include_directories(fuzz_${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
        target_link_libraries(fuzz_${target} PRIVATE flowprof-core)
    endif()
endforeach()

if(GSTREAMER_FOUND)
    add_subdirectory(gstreamer)
endif()
