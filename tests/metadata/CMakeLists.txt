flowprof_test_program(metadata_camera camera.c flowprof::trace)
flowprof_test_program(test_secrets test_secrets.c flowprof-core PkgConfig::CMOCKA)
add_test(NAME metadata_secrets COMMAND test_secrets)
target_link_options(metadata_camera PRIVATE LINKER:--build-id=0x0123456789abcdef)

foreach(topic context info tag)
    flowprof_python_test(metadata_${topic} test_${topic}.py)
endforeach()
