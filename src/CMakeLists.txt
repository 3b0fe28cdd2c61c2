# libflowprof: what runs inside the application. It needs libc alone.
file(GLOB record_sources CONFIGURE_DEPENDS record/*.c)
flowprof_public_library(flowprof flowprof record/libflowprof.map
    base/frame_counter.c base/histogram_buckets.c base/text.c ${record_sources})
target_link_libraries(flowprof PRIVATE Threads::Threads)
target_link_libraries(flowprof-static PRIVATE pthread)
if(FLOWPROF_RECORDER_ONLY)
    return()
endif()

# Everything between the recorder and the command line. Private: the command and the tests link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     base/*.c model/*.c formats/*.c analysis/*.c collect/*.c present/*.c)
list(FILTER core_sources EXCLUDE REGEX "collect/self\\.c$|present/tables/sqlite/")
set(page ${CMAKE_CURRENT_SOURCE_DIR}/present/html/page)
file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*.css ${page}/*.js)
add_custom_command(OUTPUT assets.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${page} -DOUTPUT=assets.c -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${page_sources} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_library(flowprof-core STATIC ${core_sources} assets.c)
target_include_directories(flowprof-core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(flowprof-core PUBLIC PkgConfig::FLOWPROF_ZSTD PkgConfig::FLOWPROF_XXHASH ZLIB::ZLIB m
                      Threads::Threads ${CMAKE_DL_LIBS})

# libflowprof-trace: the public face of the above. Its archive holds the parts that it may need.
flowprof_public_library(flowprof-trace trace collect/libflowprof-trace.map
    collect/gpu.c collect/self.c)
target_link_libraries(flowprof-trace PUBLIC flowprof PRIVATE flowprof-core)
set_target_properties(flowprof-trace PROPERTIES INSTALL_RPATH $ORIGIN)
set(unneeded "core\\.dir/.*(analysis/|present/|assets|collect/gpu\\.c)")
target_sources(flowprof-trace-static PRIVATE
    "$<FILTER:$<TARGET_OBJECTS:flowprof-core>,EXCLUDE,${unneeded}>")
add_dependencies(flowprof-trace-static flowprof-core)
target_link_libraries(flowprof-trace-static PUBLIC flowprof-static
    PRIVATE ${FLOWPROF_ZSTD_LDFLAGS} ${FLOWPROF_XXHASH_LDFLAGS} z m ${CMAKE_DL_LIBS})

# Live figures as pages, and the server for them. Apart, so that only the command needs its library.
file(GLOB live_sources CONFIGURE_DEPENDS live/*.c)
add_library(flowprof-live STATIC ${live_sources})
target_link_libraries(flowprof-live PUBLIC flowprof-core)
if(MICROHTTPD_FOUND)
    target_sources(flowprof-live PRIVATE live/http/server.c live/http/site.c)
    target_link_libraries(flowprof-live PRIVATE PkgConfig::FLOWPROF_MICROHTTPD Threads::Threads)
else()
    target_sources(flowprof-live PRIVATE live/http/absent.c)
endif()

file(GLOB top_sources CONFIGURE_DEPENDS live/top/*.c)
if(NCURSES_FOUND)
    list(FILTER top_sources EXCLUDE REGEX "/no_screen\\.c$")
    target_link_libraries(flowprof-live PRIVATE PkgConfig::FLOWPROF_NCURSES)
else()
    list(FILTER top_sources EXCLUDE REGEX "/screen\\.c$")
endif()
target_sources(flowprof-live PRIVATE ${top_sources})

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(flowprof-cli ${cli_sources})
add_executable(flowprof::cli ALIAS flowprof-cli)
target_link_libraries(flowprof-cli PRIVATE flowprof-live)
# Only the command needs SQLite.
file(GLOB sqlite_sources CONFIGURE_DEPENDS present/tables/sqlite/*.c)
if(SQLITE_FOUND)
    list(FILTER sqlite_sources EXCLUDE REGEX "/absent\\.c$")
    target_link_libraries(flowprof-cli PRIVATE PkgConfig::FLOWPROF_SQLITE)
else()
    list(FILTER sqlite_sources INCLUDE REGEX "/absent\\.c$")
endif()
target_sources(flowprof-cli PRIVATE ${sqlite_sources})
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH built ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_definitions(flowprof-cli PRIVATE
    FLP_LIBRARIES_INSTALLED="${installed}" FLP_LIBRARIES_BUILT="${built}")
set_target_properties(flowprof-cli PROPERTIES OUTPUT_NAME flowprof EXPORT_NAME cli)

# The command, with all that it hands to the programs that it runs.
add_custom_target(flowprof-tools)
add_dependencies(flowprof-tools flowprof-cli flowprof flowprof-trace)
if(GSTREAMER_FOUND)
    add_subdirectory(gstreamer)
    add_dependencies(flowprof-tools gstflowprof)
endif()
