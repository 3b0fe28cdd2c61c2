flowprof_test_program(kanzi_engine engine.c flowprof Threads::Threads)

flowprof_python_test(kanzi_reading test_reading.py)
flowprof_python_test(kanzi_writing test_writing.py)
flowprof_python_test(resources test_resources.py)
flowprof_python_test(resources_recording test_recording.py LABELS threads)
