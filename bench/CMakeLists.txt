# The programs that bench.py runs. It builds Tracy's two itself, once it has fetched the client.
function(add_bench_program name)
    add_executable(bench-${name} programs/${name}.c)
    target_include_directories(bench-${name} PRIVATE programs
        ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(bench-${name} PRIVATE ${ARGN})
endfunction()

add_bench_program(spans_counter)
add_bench_program(spans_flowprof flowprof)
add_bench_program(marks flowprof)
add_bench_program(paced flowprof)
add_bench_program(stages flowprof Threads::Threads m)
add_bench_program(chain flowprof Threads::Threads m)
add_bench_program(cameras flowprof Threads::Threads)
add_bench_program(synthesize flowprof-core)

pkg_check_modules(LTTNG_UST IMPORTED_TARGET lttng-ust>=2.13)
if(LTTNG_UST_FOUND)
    add_bench_program(spans_lttng PkgConfig::LTTNG_UST ${CMAKE_DL_LIBS})
endif()

if(GSTREAMER_FOUND)
    add_bench_program(pushes PkgConfig::FLOWPROF_GSTREAMER)
    add_library(gstemptyhooks MODULE programs/empty_hooks.c)
    target_compile_definitions(gstemptyhooks PRIVATE GST_USE_UNSTABLE_API)
    target_link_libraries(gstemptyhooks PRIVATE PkgConfig::FLOWPROF_GSTREAMER)
    set_target_properties(gstemptyhooks PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
endif()
