# libflowprof: what runs inside the application. It needs libc alone.
add_library(flowprof SHARED
    base/text.c
    record/events.c
    record/hello.c
    record/names.c
    record/process.c
    record/ring.c)
add_library(flowprof::flowprof ALIAS flowprof)
target_include_directories(flowprof PRIVATE .
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(flowprof PRIVATE Threads::Threads)
# Threads and fork handlers outlive a dlclose(), so the code must too.
target_link_options(flowprof PRIVATE LINKER:-z,nodelete)
set_target_properties(flowprof PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# Everything between the recorder and the command line. Private: the command and the tests link it.
add_library(flowprof-core STATIC
    analysis/blame.c
    analysis/cpu.c
    analysis/explainer.c
    analysis/flow.c
    analysis/journeys.c
    analysis/lineage.c
    analysis/rows.c
    analysis/summarizer.c
    analysis/summary.c
    analysis/tally.c
    analysis/throttle.c
    analysis/timeline.c
    analysis/trail.c
    analysis/usage.c
    analysis/verdict.c
    analysis/why.c
    base/array.c
    base/bytes.c
    base/error.c
    base/histogram.c
    base/map.c
    base/text.c
    collect/capture.c
    collect/clock.c
    collect/collector.c
    collect/lane.c
    collect/listener.c
    collect/producer.c
    collect/sampler.c
    formats/decompress.c
    formats/input.c
    formats/native/chunk.c
    formats/native/columns.c
    formats/native/reader.c
    formats/native/tables.c
    formats/native/writer.c
    formats/registry.c
    model/catalog.c
    model/event.c
    model/labels.c
    model/window.c
    present/journey_text.c
    present/json.c
    present/page.c
    present/summary_json.c
    present/summary_prose.c
    present/summary_text.c
    present/table.c
    present/units.c
    present/why_json.c
    present/why_prose.c
    present/why_text.c)
target_include_directories(flowprof-core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(flowprof-core PUBLIC PkgConfig::ZSTD PkgConfig::XXHASH ZLIB::ZLIB m)

# libflowprof-trace: the public face of the above.
add_library(flowprof-trace SHARED collect/self.c)
add_library(flowprof::trace ALIAS flowprof-trace)
target_link_libraries(flowprof-trace PUBLIC flowprof PRIVATE flowprof-core Threads::Threads)
set_target_properties(flowprof-trace PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME trace INSTALL_RPATH $ORIGIN)

add_executable(flowprof-cli
    cli/child.c
    cli/cli.c
    cli/environment.c
    cli/main.c
    cli/options.c
    cli/record.c
    cli/summary.c
    cli/traces.c
    cli/why.c)
target_link_libraries(flowprof-cli PRIVATE flowprof-core)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH built ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_definitions(flowprof-cli PRIVATE
    FLP_LIBRARIES_INSTALLED="${installed}" FLP_LIBRARIES_BUILT="${built}")
set_target_properties(flowprof-cli PROPERTIES OUTPUT_NAME flowprof)

if(GSTREAMER_FOUND)
    add_subdirectory(gstreamer)
endif()
