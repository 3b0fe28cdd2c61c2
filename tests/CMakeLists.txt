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

add_executable(dump_trace support/dump_trace.c)
target_link_libraries(dump_trace PRIVATE flowprof-core)

if(GSTREAMER_FOUND AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gstreamer/CMakeLists.txt)
    add_subdirectory(gstreamer)
endif()
