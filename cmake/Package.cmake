# `cpack` in the build folder makes a .deb of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The flowprof authors" CACHE STRING "The package's Maintainer field")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_FLOWPROF_STRIP ${CMAKE_STRIP})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"It follows every frame through the graph, tells work from waiting, and
charges the waiting to the stage that caused it.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack can write these two, but then warns that the tracer has no soname.
set(control ${PROJECT_BINARY_DIR}/debian)
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
file(WRITE ${control}/shlibs "libflowprof 0 flowprof (>= ${PROJECT_VERSION})\n"
                             "libflowprof-trace 0 flowprof (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
if(NOT FLOWPROF_RECORDER_ONLY)
    # The last three are for linking libflowprof-trace statically.
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS
        "graphviz, gstreamer1.0-tools, python3, libxxhash-dev, libzstd-dev, zlib1g-dev")
endif()
include(CPack)
