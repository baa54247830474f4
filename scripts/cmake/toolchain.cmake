# Compilers and the flags that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Installed programs find libraries that come from modules or a user's own prefix.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of a file's time goes into its headers. Eight files still rebuild in half a minute.
set(CMAKE_UNITY_BUILD ${TERAVOX_BATCHES})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

# Products and sums are fused only where the source says so, so that back ends agree bit for bit.
set(host_flags -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno)
set(cuda_flags --fmad=false -Xcompiler=-Wall,-Wextra,-ffp-contract=off
               -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It takes a file of a batch for a header, whose classes should not use file-local types.
  list(APPEND host_flags -Wno-subobject-linkage)
  # Version 12 sees an overlap that is not there when a literal is added to a string.
  list(APPEND host_flags -Wno-restrict)
else()
  # clang warns of what libstdc++ 12's own stable_sort calls.
  list(APPEND host_flags -Wno-deprecated-declarations)
endif()
if(TERAVOX_WERROR)
  list(APPEND host_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings -Xptxas=--warning-as-error)
endif()
if(TERAVOX_SANITIZERS)
  # Code that only directs the work builds in half the time without optimisation.
  list(APPEND host_flags -O$<IF:$<BOOL:$<TARGET_PROPERTY:ONLY_DIRECTS>>,0,1>)
  list(APPEND host_flags -g1 -fsanitize=${TERAVOX_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TERAVOX_SANITIZERS})
endif()
if(TERAVOX_FUZZ)
  # The kernels parse nothing, and counting their branches would slow their tests many times.
  add_compile_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:PARSES_NOTHING>>>:-fsanitize=fuzzer-no-link>)
  # The stack's depth varies with where the system places it, so a seeded run would not repeat.
  add_compile_options(-fno-sanitize-coverage=stack-depth)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
# A team shows its server the build id.
add_link_options(-Wl,--as-needed -Wl,--build-id)

set(TERAVOX_HAS_CUDA OFF)
if(TERAVOX_CUDA AND TERAVOX_SERVICE)
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    if(NOT CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 75)
    endif()
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    # CMake before 3.25.2 does not know this flag.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(TERAVOX_HAS_CUDA ON)
  endif()
endif()
if(TERAVOX_HAS_CUDA AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "Teravox needs CUDA 12 or later. -DTERAVOX_CUDA=OFF builds without it.")
elseif(TERAVOX_HAS_CUDA)
  # The code for seven architectures would otherwise be most of each program's size.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
  else()
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=size>)
  endif()
  message(STATUS "Teravox: CUDA ${CMAKE_CUDA_COMPILER_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "Teravox: this build is CPU-only (nvcc was not found, or TERAVOX_CUDA is off)")
endif()
