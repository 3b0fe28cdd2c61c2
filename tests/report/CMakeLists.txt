file(GLOB static_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file ${static_tests})
    string(REGEX REPLACE "test_(.*)\\.py" "report_\\1" name ${file})
    flowprof_python_test(${name} ${file})
endforeach()

file(GLOB browser_tests CONFIGURE_DEPENDS browser/*.test.js)
foreach(file ${browser_tests})
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME browser_${name} COMMAND node ${file})
    set_tests_properties(browser_${name} PROPERTIES LABELS heavy TIMEOUT 600 ENVIRONMENT
        "FLOWPROF_BUILD=${PROJECT_BINARY_DIR};FLOWPROF_GPU=off;PYTHON=${Python3_EXECUTABLE}")
endforeach()
