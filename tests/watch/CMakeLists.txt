flowprof_test_program(watch_service service.c flowprof Threads::Threads)
flowprof_test_program(watch_replay replay.c flowprof-core)

foreach(topic attach flight rotation)
    flowprof_python_test(watch_${topic} test_${topic}.py)
endforeach()
