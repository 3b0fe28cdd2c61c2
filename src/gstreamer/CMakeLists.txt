# The GStreamer tracer: a plugin, and a client of the public record API alone.
add_library(gstflowprof MODULE
    app.c
    attached.c
    backlog.c
    camera.c
    control.c
    deepstream.c
    element.c
    filter.c
    frame.c
    inlet.c
    join.c
    outlet.c
    output.c
    plugin.c
    pool.c
    port.c
    probe.c
    pull.c
    push.c
    recording.c
    rtp.c
    sink.c
    source.c
    stream.c
    thread.c
    traits.c
    turns.c)
target_include_directories(gstflowprof PRIVATE ..)
# GStreamer 1.16 calls the tracer API unstable.
target_compile_definitions(gstflowprof PRIVATE GST_USE_UNSTABLE_API)
target_link_libraries(gstflowprof PRIVATE flowprof PkgConfig::FLOWPROF_GSTREAMER Threads::Threads)
target_link_options(gstflowprof PRIVATE LINKER:-z,nodelete)
set_target_properties(gstflowprof PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${FLOWPROF_PLUGIN_BUILD_DIR}
    INSTALL_RPATH $ORIGIN/../..)
