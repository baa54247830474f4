find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PNG REQUIRED)
# Since version 22 only protobuf's own package file names the libraries that it needs.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
set_target_properties(protobuf::protoc PROPERTIES IMPORTED_GLOBAL TRUE)  # viewer/ runs it too.
find_package(HDF5 1.10.7 MODULE REQUIRED COMPONENTS C)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(WCSLIB REQUIRED IMPORTED_TARGET wcslib)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Three vector targets: AVX-512, AVX2, and Highway's portable one. The bits below HWY_AVX3 are the
# variants of AVX-512, of which each version of Highway has more.
add_library(teravox_highway INTERFACE)
target_link_libraries(teravox_highway INTERFACE hwy::hwy)
target_compile_definitions(teravox_highway
  INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|(HWY_AVX3-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# Links only the standard library, so that teravox-gpu-check can too.
teravox_library(teravox_core SOURCES base/*.cpp geometry/*.cpp statistics/*.cpp rendering/*.cpp
  performance/*.cpp processing/*.cpp sources/*.cpp surfaces/*.cpp)

teravox_library(teravox_host SOURCES host/*.cpp PUBLIC teravox_core PRIVATE TBB::tbb)

teravox_library(teravox_astro SOURCES astro/*.cpp
  PUBLIC teravox_core fmt::fmt PRIVATE PkgConfig::ERFA PkgConfig::WCSLIB)

teravox_library(teravox_regions SOURCES regions/*.cpp PUBLIC teravox_astro)

teravox_library(teravox_formats
  SOURCES formats/catalogues/*.cpp formats/images/*.cpp formats/tables/*.cpp
  PUBLIC teravox_astro teravox_host PRIVATE EXPAT::EXPAT PNG::PNG PkgConfig::YAML ZLIB::ZLIB)

# Only the service reads voxels, so the callers load none of these libraries.
teravox_library(teravox_cube_formats SOURCES formats/cubes/*.cpp
  PUBLIC teravox_formats PRIVATE teravox_highway PkgConfig::CFITSIO HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(teravox_cube_formats PRIVATE H5_USE_110_API)

teravox_library(teravox_options SOURCES options/*.cpp
  PUBLIC teravox_core fmt::fmt PRIVATE CLI11::CLI11)

teravox_library(teravox_transport SOURCES transport/in_process.cpp
  PUBLIC teravox_core Threads::Threads)

if(TERAVOX_MPI AND TERAVOX_SERVICE)
  # Only MPI's C interface is used.
  find_package(MPI REQUIRED COMPONENTS C)
  teravox_library(teravox_mpi SOURCES transport/launcher.cpp transport/mpi*.cpp
    PUBLIC teravox_transport PRIVATE MPI::MPI_C)
  target_compile_definitions(teravox_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  teravox_library(teravox_mpi SOURCES transport/launcher.cpp transport/absent_mpi.cpp
    PUBLIC teravox_transport)
endif()

# Generated code lies in a system folder, so that neither warnings nor the linter apply to it.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} protocol/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE proto_sources)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${generated}/\\1.pb.h" OUTPUT_VARIABLE proto_headers)
list(TRANSFORM protos PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT ${proto_sources} ${proto_headers} DEPENDS ${protos}
  COMMAND protobuf::protoc --proto_path=${PROJECT_SOURCE_DIR} --cpp_out=${generated} ${protos})
add_library(teravox_messages STATIC ${proto_sources})
target_include_directories(teravox_messages SYSTEM PUBLIC ${generated})
target_link_libraries(teravox_messages PUBLIC protobuf::libprotobuf-lite)
target_compile_options(teravox_messages PRIVATE -w)

teravox_library(teravox_protocol SOURCES protocol/*.cpp
  PUBLIC teravox_core teravox_messages fmt::fmt OpenSSL::SSL PRIVATE PkgConfig::TURBOJPEG PkgConfig::ZSTD)

teravox_library(teravox_joining SOURCES joining/*.cpp
  PUBLIC teravox_protocol teravox_transport teravox_host PRIVATE Boost::headers)

# The commands' option tables register themselves. The service has them too, for Python.
teravox_library(teravox_commands SELF_REGISTERING
  SOURCES commands/*.cpp commands/tables/*.cpp formats/settings/*.cpp
  PUBLIC teravox_protocol teravox_options teravox_regions nlohmann_json::nlohmann_json)

foreach(versioned teravox_protocol teravox_options)
  target_compile_definitions(${versioned} PRIVATE TERAVOX_VERSION="${PROJECT_VERSION}")
endforeach()
