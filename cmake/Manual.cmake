# The man page, made from the command's own --help, and the completions, which read that as they go.
install(FILES completion/flowprof.bash RENAME flowprof
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion/_flowprof DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The build must be able to run the command.
find_program(FLOWPROF_AWK awk)
if(CMAKE_CROSSCOMPILING OR FLOWPROF_SANITIZE OR NOT FLOWPROF_AWK)
    message(STATUS "flowprof: this build has no man page")
    return()
endif()
set(man ${PROJECT_SOURCE_DIR}/man)
add_custom_command(OUTPUT flowprof.1
    COMMAND ${CMAKE_COMMAND} -E env FLOWPROF=$<TARGET_FILE:flowprof-cli>
            ${FLOWPROF_AWK} -f ${man}/fill.awk ${man}/flowprof.1.in > flowprof.1.part
    COMMAND ${CMAKE_COMMAND} -E rename flowprof.1.part flowprof.1
    DEPENDS flowprof-cli ${man}/fill.awk ${man}/flowprof.1.in
    VERBATIM)
add_custom_target(flowprof-manual ALL DEPENDS flowprof.1)
install(FILES ${PROJECT_BINARY_DIR}/flowprof.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
