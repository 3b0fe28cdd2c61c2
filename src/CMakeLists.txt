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

if(GSTREAMER_FOUND AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gstreamer/CMakeLists.txt)
    add_subdirectory(gstreamer)
endif()
