find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json REQUIRED)

teravox_library(teravox_connection SOURCES connection/*.cpp
  PUBLIC teravox_protocol teravox_files PRIVATE Boost::headers Threads::Threads)

teravox_library(teravox_text SOURCES text/*.cpp
  PUBLIC teravox_protocol teravox_command_line nlohmann_json::nlohmann_json)

# Of the catalogues, only the table readers are used, for query --boxes.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/commands/*.cpp)
add_executable(teravox ${cli_sources})
target_link_libraries(teravox PRIVATE teravox_connection teravox_text teravox_catalogues)

if(TERAVOX_CARD_CHECK OR TERAVOX_TESTS)
  find_package(PNG REQUIRED)
  teravox_library(teravox_timed_requests SOURCES card_check/timed_requests.cpp
    PUBLIC teravox_connection)
  file(GLOB card_check_sources CONFIGURE_DEPENDS card_check/*.cpp)
  list(FILTER card_check_sources EXCLUDE REGEX timed_requests)
  add_executable(teravox-card-check ${card_check_sources})
  target_link_libraries(teravox-card-check PRIVATE teravox_timed_requests teravox_text PNG::PNG)
endif()

if(NOT TERAVOX_VIEWER)
  return()
endif()
find_package(Qt6 6.4 REQUIRED COMPONENTS Svg Widgets)

# Headers are listed for moc. The viewer reads coordinates and catalogues, and no voxels.
teravox_library(teravox_gui SOURCES gui/*/*.cpp gui/*/*.hpp
  PUBLIC teravox_connection teravox_text teravox_catalogues Qt6::Widgets PRIVATE Qt6::Svg)
set_target_properties(teravox_gui PROPERTIES AUTOMOC ON)
target_compile_definitions(teravox_gui PUBLIC QT_NO_KEYWORDS)
# The time goes into the service's kernels, and the widgets build much sooner so.
target_compile_options(teravox_gui PRIVATE -O1)
add_executable(teravox-viewer gui/main.cpp)
target_link_libraries(teravox-viewer PRIVATE teravox_gui)
