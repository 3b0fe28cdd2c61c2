# Install rules, with files for pkg-config and find_package().
include(CMakePackageConfigHelpers)
set(FLOWPROF_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python module goes")

# Paths are relative to the .pc file, so that `cmake --install --prefix` and moved trees work.
function(flowprof_install_library pc_name pc_description pc_requires pc_private)
    install(TARGETS ${pc_name} ${pc_name}-static EXPORT flowprof)
    file(RELATIVE_PATH pc_includedir
         ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/flowprof.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

flowprof_install_library(flowprof "Record a pipeline's stages and items" "" -pthread)
install(DIRECTORY include/flowprof TYPE INCLUDE)
install(DIRECTORY python/flowprof DESTINATION ${FLOWPROF_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/flowprof)
install(EXPORT flowprof NAMESPACE flowprof:: FILE flowprof-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(flowprof-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/flowprof-config-version.cmake DESTINATION ${package_dir})

if(FLOWPROF_RECORDER_ONLY)
    return()
endif()

flowprof_install_library(flowprof-trace "Write flowprof recordings from inside a program" flowprof
                         "-lzstd -lxxhash -lz -lm -ldl")
install(TARGETS flowprof-cli EXPORT flowprof)
if(TARGET gstflowprof)
    install(TARGETS gstflowprof LIBRARY DESTINATION ${FLOWPROF_PLUGIN_DIR})
endif()
install(DIRECTORY monitoring spark DESTINATION ${CMAKE_INSTALL_DATADIR}/flowprof
        PATTERN __pycache__ EXCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
include(cmake/Manual.cmake)
