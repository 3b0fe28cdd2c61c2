# The libraries that we use, of which the recorder needs none.
find_package(Threads REQUIRED)
if(FLOWPROF_RECORDER_ONLY)
    return()
endif()

find_package(ZLIB)
find_package(PkgConfig)

# Sets NAME_FOUND and makes PkgConfig::FLOWPROF_NAME. The prefix keeps our results apart from those
# of a project that includes this one, since they share a cache.
function(flowprof_find name)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(FLOWPROF_${name} IMPORTED_TARGET ${ARGN})
    endif()
    set(${name}_FOUND "${FLOWPROF_${name}_FOUND}" PARENT_SCOPE)
endfunction()

flowprof_find(ZSTD libzstd>=1.4.0)
flowprof_find(XXHASH libxxhash>=0.8.0) # before which XXH3, which files store, gave other values
if(NOT (ZLIB_FOUND AND ZSTD_FOUND AND XXHASH_FOUND))
    message(FATAL_ERROR "flowprof needs pkg-config, zstd 1.4, xxHash 0.8 and zlib (on Debian: "
        "pkg-config libzstd-dev libxxhash-dev zlib1g-dev). For libflowprof alone, which needs none "
        "of them, set FLOWPROF_RECORDER_ONLY to ON.")
endif()
flowprof_find(MICROHTTPD libmicrohttpd>=0.9.71)
flowprof_find(NCURSES ncursesw)
flowprof_find(SQLITE sqlite3>=3.31)
flowprof_find(GSTREAMER gstreamer-1.0>=1.16 gstreamer-base-1.0)
