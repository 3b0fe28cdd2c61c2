# CPack runs this on the staged files, to put them as Debian expects them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(RENAME ${usr}/share/doc/flowprof/LICENSE ${usr}/share/doc/flowprof/copyright)
if(EXISTS ${usr}/share/zsh/site-functions)
    file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
endif()
if(EXISTS ${usr}/share/man/man1/flowprof.1)
    run(gzip -9n ${usr}/share/man/man1/flowprof.1)
endif()
file(GLOB_RECURSE archives ${usr}/*.a)
run(${CPACK_FLOWPROF_STRIP} --strip-debug ${archives})
