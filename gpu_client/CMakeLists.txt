find_package(ZLIB REQUIRED)

# A program that links this also links a CUDA back end, which is the real, absent or emulated one,
# and a definition of make_voxel_store().
teravox_library(teravox_gpu_client SELF_REGISTERING
  SOURCES runtime/*.cpp steps/*.cpp storage/*.cpp
  PUBLIC teravox_transport teravox_host PRIVATE teravox_cube_formats teravox_cpu teravox_conformance ZLIB::ZLIB)
teravox_library(teravox_resident_cubes SELF_REGISTERING SOURCES resident_cubes.cpp
  PUBLIC teravox_kernels)
