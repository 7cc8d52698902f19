find_package(CLI11 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(som_client STATIC ${sources})
add_library(somd::client ALIAS som_client)
som_own_target(som_client)
target_link_libraries(som_client
  PUBLIC som_proto absl::status absl::statusor absl::strings absl::str_format
  PRIVATE ZLIB::ZLIB)
target_compile_options(som_client PRIVATE -O1)
som_install_library(som_client client)
file(GLOB headers CONFIGURE_DEPENDS *.h)
install(FILES ${headers} DESTINATION ${SOM_INSTALL_INCLUDEDIR}/client COMPONENT development)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(som ${sources})
som_own_target(som)
target_link_libraries(som PRIVATE somd::client CLI11::CLI11)
target_compile_definitions(som PRIVATE SOM_VERSION="${PROJECT_VERSION}")
# Only parsing the command line and printing results take any time; elsewhere, optimisation would
# only slow the build.
target_compile_options(som PRIVATE -O0)
set_source_files_properties(cli/command.cc cli/output.cc cli/projection_csv.cc cli/query_commands.cc
                            PROPERTIES COMPILE_OPTIONS -O1)
install(TARGETS som COMPONENT programs)
