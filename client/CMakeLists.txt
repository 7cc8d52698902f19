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
# First, since the linker keeps the first copy of each template, and these are optimised.
set(hot_sources cli/command.cc cli/output.cc)
add_executable(som ${hot_sources} ${sources})
som_own_target(som)

# Loading gRPC's fifty shared libraries takes longer than most commands do. OpenSSL stays shared.
option(SOM_STATIC_COMMAND "Link gRPC into som, if it is installed as archives too" ON)
get_target_property(grpc_library gRPC::grpc++ LOCATION)
cmake_path(GET grpc_library PARENT_PATH folder)
set(archives grpc++ grpc gpr upb address_sorting re2 cares protobuf)
list(TRANSFORM archives REPLACE ".+" "${folder}/lib\\0.a")
file(GLOB present ${archives})
list(LENGTH archives wanted)
list(LENGTH present found)
if(SOM_STATIC_COMMAND AND found EQUAL wanted)
  file(GLOB abseil ${folder}/libabsl_*.a)
  list(JOIN archives "," archives)
  list(JOIN abseil "," abseil)
  target_link_libraries(som PRIVATE $<TARGET_FILE:som_client> $<TARGET_FILE:som_proto>
                                    "$<LINK_GROUP:RESCAN,${archives},${abseil}>")
  target_link_options(som PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)
endif()
target_link_libraries(som PRIVATE somd::client CLI11::CLI11)
target_compile_definitions(som PRIVATE SOM_VERSION="${PROJECT_VERSION}")
# Only parsing the command line and printing results take any time; elsewhere, optimisation would
# only slow the build.
target_compile_options(som PRIVATE -O0)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -O1)
install(TARGETS som COMPONENT programs)
