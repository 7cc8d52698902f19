find_package(PkgConfig REQUIRED)
pkg_check_modules(Cairo REQUIRED IMPORTED_TARGET GLOBAL cairo>=1.16)

# The report's page, with its style and scripts in place, becomes one string of the library.
set(parts page.html style.css board.js details.js search.js main.js)
list(TRANSFORM parts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
foreach(part IN LISTS parts)
  file(READ ${part} text)
  cmake_path(GET part EXTENSION ending)
  string(APPEND report${ending} "${text}")
endforeach()
string(CONFIGURE "${report.html}" page @ONLY)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(@page@)page\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(som_plot STATIC ${sources})
add_library(somd::plot ALIAS som_plot)
som_own_target(som_plot)
target_include_directories(som_plot PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(som_plot
  PUBLIC somd::core
  PRIVATE PkgConfig::Cairo $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# The time goes to Cairo and to the spots; elsewhere, more optimisation would only slow the build.
target_compile_options(som_plot PRIVATE -O1)
set_source_files_properties(spots.cc PROPERTIES COMPILE_OPTIONS "-O2;-ftree-vectorize")
