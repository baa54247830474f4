# Libraries are made from globs, so that a new operation needs no edit to the build.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# teravox_library(NAME SOURCES glob... [PUBLIC library...] [PRIVATE library...] [SELF_REGISTERING])
# A self-registering library is linked whole, since nothing refers to the files that register.
function(teravox_library name)
  cmake_parse_arguments(arg "SELF_REGISTERING" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  set(archive ${name})
  if(arg_SELF_REGISTERING)
    set(archive ${name}_archive)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${archive}>")
  endif()
  add_library(${archive} STATIC ${sources})
  foreach(source ${sources})
    # Highway includes such a file again for each vector target, so it must be compiled alone.
    file(STRINGS ${source} repeats_itself REGEX "^#define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    if(repeats_itself)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  target_include_directories(${archive} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${archive} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
