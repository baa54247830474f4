find_package(TBB REQUIRED)

# Thrust for g++: the toolkit's where there is one, else the system's.
find_path(THRUST_INCLUDE_DIR thrust/version.h REQUIRED
          HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} PATH_SUFFIXES cccl)
add_library(teravox_thrust INTERFACE)
target_include_directories(teravox_thrust SYSTEM INTERFACE ${THRUST_INCLUDE_DIR})

teravox_library(teravox_image SOURCES image/*.cpp PUBLIC teravox_host PRIVATE teravox_highway)

teravox_library(teravox_cpu SOURCES cpu/*.cpp
  PUBLIC teravox_image PRIVATE teravox_highway teravox_thrust TBB::tbb)
target_compile_definitions(teravox_cpu PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)

teravox_library(teravox_conformance SOURCES conformance/*.cpp PUBLIC teravox_core)

if(NOT TERAVOX_HAS_CUDA)
  teravox_library(teravox_cuda SOURCES cuda/absent.cpp PUBLIC teravox_core)
  return()
endif()

teravox_library(teravox_cuda SOURCES cuda/*.cu PUBLIC teravox_core)

add_executable(teravox-gpu-check gpu_check/main.cpp gpu_check/workload.cpp gpu_check/baselines.cu)
target_link_libraries(teravox-gpu-check PRIVATE teravox_cuda teravox_conformance)
target_link_options(teravox-gpu-check PRIVATE -static-libstdc++ -static-libgcc)
