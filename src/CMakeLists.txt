# libflowprof: what runs inside the application. It needs libc alone.
file(GLOB record_sources CONFIGURE_DEPENDS record/*.c)
add_library(flowprof SHARED base/frame_counter.c base/histogram_buckets.c base/text.c ${record_sources})
add_library(flowprof::flowprof ALIAS flowprof)
target_include_directories(flowprof PRIVATE .
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(flowprof PRIVATE Threads::Threads)
# Threads and fork handlers outlive a dlclose(), so the code must too.
target_link_options(flowprof PRIVATE LINKER:-z,nodelete)
set_target_properties(flowprof PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# Everything between the recorder and the command line. Private: the command and the tests link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     base/*.c model/*.c formats/*.c analysis/*.c collect/*.c present/*.c)
list(FILTER core_sources EXCLUDE REGEX "collect/self\\.c$")
add_library(flowprof-core STATIC ${core_sources})
target_include_directories(flowprof-core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(flowprof-core PUBLIC PkgConfig::ZSTD PkgConfig::XXHASH ZLIB::ZLIB m
                      Threads::Threads ${CMAKE_DL_LIBS})

# libflowprof-trace: the public face of the above.
add_library(flowprof-trace SHARED collect/gpu.c collect/self.c)
add_library(flowprof::trace ALIAS flowprof-trace)
target_link_libraries(flowprof-trace PUBLIC flowprof PRIVATE flowprof-core Threads::Threads)
# A thread that is stuck in the GPU's driver may outlive a dlclose().
target_link_options(flowprof-trace PRIVATE LINKER:-z,nodelete)
set_target_properties(flowprof-trace PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME trace INSTALL_RPATH $ORIGIN)

# Live figures as pages, and the server for them. Apart, so that only the command needs its library.
file(GLOB live_sources CONFIGURE_DEPENDS live/*.c)
add_library(flowprof-live STATIC ${live_sources})
target_link_libraries(flowprof-live PUBLIC flowprof-core)
if(MICROHTTPD_FOUND)
    target_sources(flowprof-live PRIVATE live/http/server.c live/http/site.c)
    target_link_libraries(flowprof-live PRIVATE PkgConfig::MICROHTTPD Threads::Threads)
else()
    target_sources(flowprof-live PRIVATE live/http/absent.c)
endif()

file(GLOB top_sources CONFIGURE_DEPENDS live/top/*.c)
if(NCURSES_FOUND)
    list(FILTER top_sources EXCLUDE REGEX "/no_screen\\.c$")
    target_link_libraries(flowprof-live PRIVATE PkgConfig::NCURSES)
else()
    list(FILTER top_sources EXCLUDE REGEX "/screen\\.c$")
endif()
target_sources(flowprof-live PRIVATE ${top_sources})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(flowprof-cli ${cli_sources})
target_link_libraries(flowprof-cli PRIVATE flowprof-live)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH built ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_definitions(flowprof-cli PRIVATE
    FLP_LIBRARIES_INSTALLED="${installed}" FLP_LIBRARIES_BUILT="${built}")
set_target_properties(flowprof-cli PROPERTIES OUTPUT_NAME flowprof)

if(GSTREAMER_FOUND)
    add_subdirectory(gstreamer)
endif()
