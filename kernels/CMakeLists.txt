find_package(TBB REQUIRED)

# Thrust for g++: the toolkit's where there is one, else the system's.
find_path(THRUST_INCLUDE_DIR thrust/version.h REQUIRED
  HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} PATH_SUFFIXES cccl)
add_library(teravox_thrust INTERFACE)
target_include_directories(teravox_thrust SYSTEM INTERFACE ${THRUST_INCLUDE_DIR})

# A file has one language in a folder, so the CPU compiles those of portable/ through wrappers.
file(GLOB portable CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} portable/*.cu)
foreach(source ${portable})
  cmake_path(GET source STEM name)
  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/on_cpu/${name}.cpp)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
  list(APPEND portable_on_cpu ${wrapper})
endforeach()

# Thrust's sort picks an overload through a null pointer that it never reads.
if(TERAVOX_SANITIZERS)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/on_cpu/sort.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)
endif()

teravox_library(teravox_kernels SOURCES api/*.cpp PUBLIC teravox_core)
teravox_library(teravox_image SOURCES image/*.cpp PUBLIC teravox_host PRIVATE teravox_highway)
teravox_library(teravox_cpu SELF_REGISTERING SOURCES cpu/*.cpp ${portable_on_cpu}
  PUBLIC teravox_kernels teravox_image PRIVATE teravox_highway teravox_thrust TBB::tbb)
# The compiler limits its inlining for each batch as a whole, which would slow the hot loops.
set_target_properties(teravox_cpu_archive teravox_image PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(teravox_cpu_archive
  PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
teravox_library(teravox_conformance SELF_REGISTERING SOURCES conformance/*.cpp
  PUBLIC teravox_kernels)

teravox_library(teravox_gpu_check SELF_REGISTERING SOURCES gpu_check/*.cpp
  PUBLIC teravox_conformance Threads::Threads)
if(TERAVOX_CARD_CHECK OR TERAVOX_TESTS)
  add_executable(teravox-cpu-check gpu_check/on_cpu/cpu_backend.cpp)
  target_link_libraries(teravox-cpu-check PRIVATE teravox_gpu_check teravox_cpu)
endif()

if(NOT TERAVOX_HAS_CUDA)
  teravox_library(teravox_cuda SELF_REGISTERING SOURCES cuda/absent.cpp PUBLIC teravox_kernels)
  return()
endif()

teravox_library(teravox_cuda SELF_REGISTERING SOURCES cuda/*.cu portable/*.cu PUBLIC teravox_kernels)
# The sort's registers are Thrust's to choose.
set_source_files_properties(portable/sort.cu PROPERTIES COMPILE_OPTIONS -Xptxas=--disable-warnings)

add_executable(teravox-gpu-check gpu_check/cuda_backend.cu)
target_link_libraries(teravox-gpu-check PRIVATE teravox_gpu_check teravox_cuda)
target_link_options(teravox-gpu-check PRIVATE -static-libstdc++ -static-libgcc)
