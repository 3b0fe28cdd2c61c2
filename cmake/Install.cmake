# Install rules, with files for pkg-config and find_package(). The tracer's are beside its target.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/flowprof)

install(TARGETS flowprof-cli)
install(TARGETS flowprof flowprof-trace EXPORT flowprof)
install(DIRECTORY include/flowprof TYPE INCLUDE)
install(DIRECTORY monitoring DESTINATION ${CMAKE_INSTALL_DATADIR}/flowprof)
install(FILES LICENSE README.md TYPE DOC)

install(EXPORT flowprof NAMESPACE flowprof:: FILE flowprof-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(flowprof-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/flowprof-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file, so that `cmake --install --prefix` and moved trees work.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(flowprof_pkg_config pc_name pc_description pc_requires)
    configure_file(cmake/flowprof.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
flowprof_pkg_config(flowprof "Record a pipeline's stages and items" "")
flowprof_pkg_config(flowprof-trace "Write flowprof recordings from inside a program" flowprof)
