foreach(topic figures sharing watching)
    flowprof_test_program(test_meter_${topic} test_${topic}.c
                          flowprof flowprof-core PkgConfig::CMOCKA Threads::Threads)
    add_test(NAME meter_${topic} COMMAND test_meter_${topic})
endforeach()
set_tests_properties(meter_sharing meter_watching PROPERTIES LABELS threads)

# The stand-in has the real library's name, in a folder that only these tests put on the path.
foreach(driver new old)
    add_library(nvml_${driver} MODULE standin_nvml.c)
    set_target_properties(nvml_${driver} PROPERTIES
        OUTPUT_NAME nvidia-ml SUFFIX .so.1 C_VISIBILITY_PRESET default
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standins/${driver})
    target_compile_options(nvml_${driver} PRIVATE -Wno-missing-prototypes)
endforeach()
target_compile_definitions(nvml_old PRIVATE OLD_DRIVER)
flowprof_test_program(list_gpus list_gpus.c flowprof::trace Threads::Threads)

flowprof_python_test(gpu test_gpu.py LABELS threads)
flowprof_python_test(gpu_header test_nvml_header.py LABELS heavy unsanitized)
flowprof_python_test(meter_users test_users.py LABELS unsanitized)
