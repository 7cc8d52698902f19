# What `cmake --install` needs for find_package(somd). It has two components: `programs`, and
# `development` with the libraries and their headers.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(SOM_INSTALL_INCLUDEDIR ${CMAKE_INSTALL_INCLUDEDIR}/somd)
set(SOM_INSTALL_LIBDIR ${CMAKE_INSTALL_LIBDIR}/somd)
set(SOM_INSTALL_CMAKEDIR ${CMAKE_INSTALL_LIBDIR}/cmake/somd)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Installs the library som_NAME as somd::NAME, in one component of find_package(somd).
function(som_install_library target component)
  string(REGEX REPLACE "^som_" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} INTERFACE cxx_std_20)
  install(TARGETS ${target} EXPORT ${component}
          ARCHIVE DESTINATION ${SOM_INSTALL_LIBDIR} COMPONENT development
          INCLUDES DESTINATION ${SOM_INSTALL_INCLUDEDIR})
  if(name STREQUAL component)
    install(EXPORT ${component} NAMESPACE somd:: DESTINATION ${SOM_INSTALL_CMAKEDIR}
            COMPONENT development)
  endif()
endfunction()

configure_file(${CMAKE_CURRENT_LIST_DIR}/somdConfig.cmake.in package/somdConfig.cmake @ONLY)
write_basic_package_version_file(package/somdConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/somdConfig.cmake
              ${PROJECT_BINARY_DIR}/package/somdConfigVersion.cmake
        DESTINATION ${SOM_INSTALL_CMAKEDIR} COMPONENT development)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT programs)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT programs
        PATTERN __pycache__ EXCLUDE)
