# Puts the Python package in the build's python folder, with the protocol's schema.
set(TERAVOX_PYTHON_INSTALL_DIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, under the prefix")

find_program(TERAVOX_PROTOC protoc REQUIRED)
set(package ${PROJECT_BINARY_DIR}/python/teravox)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS teravox/*.py teravox/*.js teravox/*.css teravox/*.typed)
file(GLOB_RECURSE protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/protocol/*.proto)
add_custom_command(OUTPUT ${package}/protocol.pb DEPENDS ${modules} ${protos}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/teravox ${package}
  COMMAND ${TERAVOX_PROTOC} --proto_path=${PROJECT_SOURCE_DIR}
          --descriptor_set_out=${package}/protocol.pb ${protos})
add_custom_target(teravox-python ALL DEPENDS ${package}/protocol.pb)
install(DIRECTORY ${package} DESTINATION ${TERAVOX_PYTHON_INSTALL_DIR} PATTERN __pycache__ EXCLUDE)
