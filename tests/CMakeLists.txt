find_package(Boost 1.74 REQUIRED COMPONENTS context)
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# teravox_tests(NAME SOURCES glob... LIBRARIES library... [ENVIRONMENT setting])
function(teravox_tests name)
  cmake_parse_arguments(arg "" "ENVIRONMENT" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT arg_ENVIRONMENT)
    set(arg_ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name} TIMEOUT 600 ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# The CUDA back end's own sources, compiled by g++ against the emulator. They take the system's
# Thrust, because the toolkit's would bring in the real runtime's headers.
file(GLOB cuda_sources CONFIGURE_DEPENDS ../kernels/cuda/*.cu ../kernels/portable/*.cu)
set_source_files_properties(${cuda_sources} ../kernels/gpu_check/cuda_backend.cu
                            PROPERTIES LANGUAGE CXX)
if(TERAVOX_SANITIZERS)
  set_source_files_properties(../kernels/portable/sort.cu PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)
endif()
teravox_library(teravox_emulated_cuda SELF_REGISTERING
  SOURCES ${cuda_sources} emulator/blocks.cpp emulator/card.cpp emulator/guarded_memory.cpp
          emulator/journal.cpp emulator/memory.cpp emulator/runtime.cpp emulator/traffic.cpp
  PUBLIC teravox_kernels PRIVATE Boost::context)
target_include_directories(teravox_emulated_cuda_archive BEFORE PUBLIC emulator/include)
target_compile_definitions(teravox_emulated_cuda_archive
  PRIVATE TERAVOX_EMULATED_CUDA THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)

add_executable(teravox-gpu-check-emulated ../kernels/gpu_check/cuda_backend.cu)
target_link_libraries(teravox-gpu-check-emulated PRIVATE teravox_gpu_check teravox_emulated_cuda)

teravox_tests(kernel_tests SOURCES kernels/*_test.cpp emulator/*_test.cpp
  LIBRARIES teravox_cpu teravox_emulated_cuda teravox_conformance)
set_target_properties(kernel_tests teravox_conformance_archive teravox_cpu_archive teravox_image
  teravox_emulated_cuda_archive teravox_kernels PROPERTIES PARSES_NOTHING ON)

teravox_tests(common_tests SOURCES common/*_test.cpp
  LIBRARIES teravox_cube_formats teravox_image teravox_protocol teravox_transport rapidcheck)
teravox_tests(caller_tests SOURCES caller/*_test.cpp LIBRARIES teravox_caller)

set(whole_service teravox_server teravox_gpu_client teravox_connection teravox_cpu teravox_cuda
                  teravox_resident_cubes)
teravox_library(teravox_probe SOURCES server/probed_service.cpp server/sample_requests.cpp
  PUBLIC ${whole_service})
# glibc counts what each thread has cached as in use, which the soak would take for a leak.
teravox_tests(service_tests SOURCES server/*_test.cpp LIBRARIES teravox_probe
  ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

# Linking needs clang's libFuzzer, so other builds only compile the targets.
add_library(teravox_fuzz_entry OBJECT fuzz/entry.cpp)
target_link_libraries(teravox_fuzz_entry PUBLIC teravox_core)
function(teravox_fuzz_target name runs library)
  add_library(teravox_fuzz_${name} OBJECT fuzz/${name}.cpp)
  target_link_libraries(teravox_fuzz_${name} PUBLIC ${library})
  target_compile_definitions(teravox_fuzz_${name} PRIVATE TERAVOX_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
  if(NOT TERAVOX_FUZZ)
    return()
  endif()
  add_executable(teravox-fuzz-${name} ${ARGN})
  target_link_libraries(teravox-fuzz-${name} PRIVATE teravox_fuzz_${name} teravox_fuzz_entry)
  target_link_options(teravox-fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(sanitized_tests teravox-fuzz-${name})
  # To make runs alike, the corpus starts empty and is not read again by the clock, and no
  # compared value guides it, since some of those are addresses.
  set(repeatable "-seed=1 -reload=0 -use_cmp=0")
  add_test(NAME fuzz.${name} COMMAND sh -c
    "rm -rf seeded-${name} && ./teravox-fuzz-${name} ${repeatable} -runs=${runs} -timeout=60 -print_funcs=0 seeded-${name}")
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT 600)
endfunction()
add_custom_target(sanitized_tests DEPENDS caller_tests common_tests kernel_tests service_tests)
teravox_fuzz_target(catalogues 10000 teravox_formats)
teravox_fuzz_target(cubes 5000 teravox_cube_formats)
teravox_fuzz_target(expressions 20000 teravox_core)
teravox_fuzz_target(image_folders 10000 teravox_cube_formats)
teravox_fuzz_target(options 3000 teravox_caller)
teravox_fuzz_target(regions 20000 teravox_regions)
teravox_fuzz_target(requests 3000 teravox_probe)
teravox_fuzz_target(settings 10000 teravox_caller ../viewer/gui/model/view_file.cpp)

set_target_properties(caller_tests service_tests teravox_caller teravox_commands_archive
  teravox_connection teravox_gpu_client_archive teravox_options teravox_probe teravox_server_archive
  PROPERTIES ONLY_DIRECTS ON)

# Servers with the emulator for a GPU, with a store that holds few voxels at a time, and with both.
teravox_library(teravox_few_boxes SELF_REGISTERING SOURCES server/few_boxes_store.cpp PUBLIC teravox_kernels)
function(teravox_test_server name)
  add_executable(teravox-server-${name})
  target_link_libraries(teravox-server-${name} PRIVATE teravox_server_main ${ARGN})
endfunction()
teravox_test_server(emulated teravox_emulated_cuda teravox_resident_cubes)
teravox_test_server(few-boxes teravox_cuda teravox_few_boxes)
teravox_test_server(few-boxes-emulated teravox_emulated_cuda teravox_few_boxes)

add_executable(teravox-bench bench/main.cpp)
target_link_libraries(teravox-bench
  PRIVATE ${whole_service} teravox_timed_requests benchmark::benchmark)
add_test(NAME bench.cube COMMAND teravox make-cube --shape 40,40,40 -o bench.fits --overwrite)
add_test(NAME bench.runs COMMAND teravox-bench bench.fits --benchmark_min_time=0.001
                                 --benchmark_filter=-fog|clipped_at_[^4])
set_tests_properties(bench.cube PROPERTIES FIXTURES_SETUP bench_cube)
set_tests_properties(bench.runs PROPERTIES FIXTURES_REQUIRED bench_cube)

if(TERAVOX_VIEWER)
  find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
  teravox_tests(figure_tests SOURCES figures/*_test.cpp LIBRARIES teravox_figures)
  teravox_library(teravox_desk SOURCES viewer/desk.cpp PUBLIC teravox_gui Qt6::Test)
  target_compile_definitions(teravox_desk PUBLIC TERAVOX_BIN="${PROJECT_BINARY_DIR}/bin"
                                                 TERAVOX_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released")
  target_compile_options(teravox_desk PUBLIC -O1)
  file(GLOB viewer_tests CONFIGURE_DEPENDS viewer/*_test.cpp)
  foreach(source ${viewer_tests})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE teravox_desk)
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    add_test(NAME viewer.${name} COMMAND ${name} -platform offscreen)
    set_tests_properties(viewer.${name} PROPERTIES LABELS viewer TIMEOUT 900)
  endforeach()
  add_test(NAME viewer.at_double_density COMMAND volume_test -platform offscreen
    dragging_shows_marked_previews_then_a_full_frame the_wheel_zooms_at_the_cursor_and_shift_pans
    a_click_marks_the_source_and_plots_its_line_of_sight)
  set_tests_properties(viewer.at_double_density
    PROPERTIES LABELS viewer TIMEOUT 900 ENVIRONMENT QT_SCALE_FACTOR=2)
endif()

# These use NumPy, SciPy and astropy as independent references.
find_program(PYTEST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB end_to_end CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script ${end_to_end})
  cmake_path(GET script STEM name)
  add_test(NAME end_to_end.${name}
           COMMAND ${PYTEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(end_to_end.${name} PROPERTIES
    ENVIRONMENT "TERAVOX_BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache"
    LABELS end_to_end TIMEOUT 900)
endforeach()

# The Python package's tests, with Debian's libraries or with those of scripts/python_newest.sh.
function(teravox_python_tests label python)
  foreach(name ${ARGN})
    add_test(NAME ${label}.test_${name} COMMAND ${python} -B -m pytest -q -p no:cacheprovider
             ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${name}.py)
    set_tests_properties(${label}.test_${name} PROPERTIES LABELS python TIMEOUT 900
      ENVIRONMENT "TERAVOX_BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
  endforeach()
endfunction()
teravox_python_tests(python ${PYTEST_PYTHON} commands cubes like_spectral_cube services)
teravox_python_tests(newest_python ${PROJECT_SOURCE_DIR}/build/python-newest/bin/python
                     commands cubes notebook services)

# These tests must also pass where the clients hold only a few boxes of a cube at a time. That
# store copies what it pins, so the bounds on memory do not apply to it.
foreach(name beams calc contsub convert derived_cubes errors finder fit flow flux masks noise queries
             reduce regions regrid rendering resampling source_masks spectra statistics)
  add_test(NAME few_boxes.test_${name} COMMAND ${PYTEST_PYTHON} -B -m pytest -q -p no:cacheprovider
           -k "not bounded_memory" ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/test_${name}.py)
  set_tests_properties(few_boxes.test_${name} PROPERTIES LABELS few_boxes TIMEOUT 900
    ENVIRONMENT "TERAVOX_BUILD=${PROJECT_BINARY_DIR};TERAVOX_SERVER_PROGRAM=$<TARGET_FILE:teravox-server-few-boxes>")
endforeach()
