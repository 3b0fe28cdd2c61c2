# abidw reads the types from debug information.
target_compile_options(flowprof PRIVATE -g)
target_compile_options(flowprof-trace PRIVATE -g)

flowprof_python_test(libraries test_libraries.py LABELS unsanitized)
flowprof_python_test(copies test_copies.py LABELS unsanitized)
flowprof_python_test(installed test_installed.py CASES Installed LABELS unsanitized)
flowprof_python_test(packages test_installed.py CASES Linking Deb LABELS heavy unsanitized)
flowprof_python_test(fetch_content test_fetch_content.py LABELS heavy unsanitized)
flowprof_python_test(abi test_abi.py LABELS heavy unsanitized)
flowprof_python_test(manual test_manual.py LABELS heavy unsanitized)

# The tests build these as a user would. Here they are only held to our warnings and linters.
add_library(install_programs OBJECT copies_host.c copies_part.c)
target_link_libraries(install_programs PRIVATE flowprof)
if(GSTREAMER_FOUND)
    target_sources(install_programs PRIVATE probe.c)
    target_link_libraries(install_programs PRIVATE PkgConfig::FLOWPROF_GSTREAMER)
endif()
