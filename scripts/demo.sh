#!/usr/bin/env bash
# Three live cameras are mixed into one picture and encoded. One of them passes through a stand-in
# for a detector that needs 45 ms a frame, where 30 fps allows 33.
set -euo pipefail
build=$1
trace=$build/demo.flowprof

camera() {
    echo "videotestsrc name=$1 pattern=$2 is-live=true num-buffers=120" \
        "! video/x-raw,format=I420,width=320,height=240,framerate=30/1"
}

pipeline="compositor name=mix sink_1::xpos=320 sink_2::xpos=640 ! video/x-raw,framerate=30/1
    ! x264enc name=encode tune=zerolatency speed-preset=ultrafast threads=1
    ! h264parse name=parse ! fakesink name=out
  $(camera cam0 ball) ! queue ! mix.
  $(camera cam1 smpte) ! queue ! mix.
  $(camera cam2 snow) ! queue name=backlog max-size-buffers=4 leaky=downstream
    ! identity name=detect sleep-time=45000 ! mix."

echo
echo "\$ flowprof record -o $trace -- gst-launch-1.0 -q $pipeline"
# shellcheck disable=SC2086 # gst-launch wants the pipeline as separate words
"$build/bin/flowprof" record -o "$trace" -- gst-launch-1.0 -q $pipeline 2>&1
echo
echo "\$ flowprof why $trace"
"$build/bin/flowprof" why "$trace"
echo
echo "\$ flowprof whatif $trace --speedup detect=2"
"$build/bin/flowprof" whatif "$trace" --speedup detect=2
echo
echo "\$ flowprof report $trace -o $build/demo.html"
"$build/bin/flowprof" report "$trace" -o "$build/demo.html"
echo "Open $(realpath "$build/demo.html") in a browser."
