# What `cmake --install` copies, and the Debian package of the same.

include(GNUInstallDirs)
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/teravox)
set(packaging ${PROJECT_SOURCE_DIR}/scripts/packaging)

# Each program writes its manual pages and completion from its own options.
foreach(program teravox teravox-server teravox-viewer)
  if(TARGET ${program})
    set(manual ${PROJECT_BINARY_DIR}/manual/${program})
    add_custom_command(OUTPUT ${manual}.done DEPENDS ${program}
      COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
      COMMAND ${program} --write-manual ${manual}
      COMMAND gzip -9nr ${manual}/man
      COMMAND ${CMAKE_COMMAND} -E touch ${manual}.done)
    add_custom_target(${program}-manual ALL DEPENDS ${manual}.done)
    install(TARGETS ${program})
    install(DIRECTORY ${manual}/ TYPE DATA)
  endif()
endforeach()

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
file(GLOB_RECURSE protocol_files RELATIVE ${PROJECT_SOURCE_DIR} common/protocol/*.proto)
foreach(file ${protocol_files})
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/teravox/${folder})
endforeach()

if(TARGET teravox-gpu-check)
  install(TARGETS teravox-gpu-check)
  install(FILES ${packaging}/teravox-gpu-check.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
if(TERAVOX_SERVICE AND TERAVOX_MPI)
  install(FILES scripts/teravox.slurm scripts/teravox-team.slurm
          DESTINATION ${CMAKE_INSTALL_DATADIR}/teravox)
  install(PROGRAMS scripts/submit_team.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/teravox)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
endif()
if(TERAVOX_VIEWER)
  install(FILES ${packaging}/teravox.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES ${packaging}/teravox.svg
          DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
  # Qt loads these at run time, so no scan of the programs finds them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
endif()

set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME teravox)
set(CPACK_PACKAGE_CONTACT "The Teravox developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Volume rendering and exact analysis of radio cubes")
set(CPACK_PACKAGE_DESCRIPTION "Teravox holds a whole cube in the memory of a laptop or a cluster.
It gives exact statistics, volume renderings, spectra, local noise, moment
maps, sources and their counterparts.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
