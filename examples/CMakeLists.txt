add_executable(example-pipeline pipeline.c)
target_link_libraries(example-pipeline PRIVATE flowprof::flowprof Threads::Threads)

add_executable(example-resources resources.c)
target_link_libraries(example-resources PRIVATE flowprof::flowprof Threads::Threads)

if(TARGET flowprof::trace)
    add_executable(example-own-file own_file.c)
    target_link_libraries(example-own-file PRIVATE flowprof::trace)

    add_executable(example-meters meters.c)
    target_link_libraries(example-meters PRIVATE flowprof::trace)
endif()
