find_package(Boost 1.74 REQUIRED)
find_package(GIF 5 REQUIRED)

# What the command line and the viewer share.
teravox_library(teravox_connection SOURCES connection/*.cpp
  PUBLIC teravox_protocol teravox_host PRIVATE Boost::headers Threads::Threads)
# The orders that teravox gives the viewer to draw are no part of the public protocol.
set(order_code ${PROJECT_BINARY_DIR}/generated/viewer/drawing/order.pb)
add_custom_command(OUTPUT ${order_code}.cc ${order_code}.h DEPENDS drawing/order.proto
  COMMAND protobuf::protoc --proto_path=${PROJECT_SOURCE_DIR}
          --cpp_out=${PROJECT_BINARY_DIR}/generated ${CMAKE_CURRENT_SOURCE_DIR}/drawing/order.proto)
add_library(teravox_figure_orders STATIC ${order_code}.cc)
target_link_libraries(teravox_figure_orders PUBLIC teravox_messages)
target_compile_options(teravox_figure_orders PRIVATE -w)
teravox_library(teravox_caller SOURCES drawing/*.cpp files/*.cpp options/*.cpp
  PUBLIC teravox_connection teravox_figure_orders teravox_commands teravox_formats PRIVATE GIF::GIF)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/commands/*.cpp)
add_executable(teravox ${cli_sources})
target_link_libraries(teravox PRIVATE teravox_caller)

add_subdirectory(python)

if(TERAVOX_CARD_CHECK OR TERAVOX_TESTS)
  find_package(PNG REQUIRED)
  teravox_library(teravox_timed_requests SOURCES card_check/timed_requests.cpp
    PUBLIC teravox_connection)
  file(GLOB card_check_sources CONFIGURE_DEPENDS card_check/*.cpp)
  list(FILTER card_check_sources EXCLUDE REGEX timed_requests)
  add_executable(teravox-card-check ${card_check_sources})
  target_link_libraries(teravox-card-check
    PRIVATE teravox_timed_requests teravox_caller teravox_cube_formats PNG::PNG)
endif()

if(NOT TERAVOX_VIEWER)
  return()
endif()
find_package(Qt6 6.4 REQUIRED COMPONENTS Gui Network Svg Widgets)

# Figures are painted without any widget, so that they can be made without a window.
teravox_library(teravox_figures SOURCES figures/*.cpp PUBLIC teravox_caller Qt6::Gui PRIVATE Qt6::Svg)
target_compile_definitions(teravox_figures PUBLIC QT_NO_KEYWORDS)

# Headers are listed for moc. The viewer reads coordinates and catalogues, and no voxels.
teravox_library(teravox_gui SOURCES gui/*/*.cpp gui/*/*.hpp
  PUBLIC teravox_figures Qt6::Network Qt6::Widgets)
set_target_properties(teravox_gui PROPERTIES AUTOMOC ON)
# The time goes into the service's kernels, and the widgets build much sooner so.
target_compile_options(teravox_gui PRIVATE -O1)
target_compile_options(teravox_figures PRIVATE -O1)
add_executable(teravox-viewer gui/main.cpp)
target_link_libraries(teravox-viewer PRIVATE teravox_gui)
