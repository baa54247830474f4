find_package(Boost 1.74 REQUIRED)
find_package(spdlog REQUIRED)

teravox_library(teravox_server SELF_REGISTERING
  SOURCES job.cpp image_stream.cpp log.cpp operation.cpp program_options.cpp server.cpp url_file.cpp */*.cpp
  PUBLIC teravox_joining teravox_cube_formats teravox_commands
  PRIVATE teravox_image Boost::headers spdlog::spdlog)

# Only main knows of the processing client, the devices and MPI.
add_library(teravox_server_main OBJECT main.cpp)
target_link_libraries(teravox_server_main
  PUBLIC teravox_server teravox_gpu_client teravox_mpi teravox_options)

add_executable(teravox-server)
target_link_libraries(teravox-server PRIVATE teravox_server_main teravox_cuda teravox_resident_cubes)

# Some builds of spdlog carry their own fmt, which cannot share a translation unit with ours.
set_source_files_properties(log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
