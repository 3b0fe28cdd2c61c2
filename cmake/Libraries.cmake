# flowprof_public_library(TARGET NAME VERSION_SCRIPT SOURCE...) makes libTARGET twice: shared, which
# users know as flowprof::NAME, and static, as flowprof::NAME-static.
function(flowprof_public_library target name version_script)
    get_filename_component(version_script ${version_script} ABSOLUTE)
    add_library(${target} SHARED ${ARGN})
    # Threads and fork handlers outlive a dlclose(), so the code must too.
    target_link_options(${target} PRIVATE
        LINKER:-z,nodelete LINKER:--version-script=${version_script})
    # Releases only add to the ABI, so the soname does not follow the version.
    set_target_properties(${target} PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${version_script})

    add_library(${target}-static STATIC ${ARGN})
    target_compile_definitions(${target}-static PRIVATE FLP_API=)
    set_target_properties(${target}-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # lint it once

    foreach(kind "" -static)
        add_library(flowprof::${name}${kind} ALIAS ${target}${kind})
        set_target_properties(${target}${kind} PROPERTIES
            OUTPUT_NAME ${target} EXPORT_NAME ${name}${kind})
        target_include_directories(${target}${kind} PRIVATE ${PROJECT_SOURCE_DIR}/src
            PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endforeach()
endfunction()
