add_executable(gst_drive
    drive.c oracle.c pipeline.c
    standin_batch.c standin_camera.c standin_demux.c standin_infer.c standin_mux.c)
target_link_libraries(gst_drive PRIVATE flowprof PkgConfig::FLOWPROF_GSTREAMER)

add_executable(gst_scenarios pipeline.c scenarios.c)
target_link_libraries(gst_scenarios PRIVATE flowprof-trace PkgConfig::FLOWPROF_GSTREAMER)

flowprof_python_test(gstreamer_known_answers test_known_answers.py)
flowprof_python_test(gstreamer_matching test_matching.py)
flowprof_python_test(gstreamer_waiting test_waiting.py)
flowprof_python_test(gstreamer_drops test_drops.py LABELS threads)
flowprof_python_test(gstreamer_topology test_topology.py LABELS threads)
flowprof_python_test(gstreamer_applications test_applications.py LABELS threads)
flowprof_python_test(gstreamer_cameras test_cameras.py)
flowprof_python_test(gstreamer_deepstream test_deepstream.py)
flowprof_python_test(gstreamer_predictions test_predictions.py)
flowprof_python_test(gstreamer_newest test_newest.py LABELS heavy unsanitized)
