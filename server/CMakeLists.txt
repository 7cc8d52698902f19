find_package(Protobuf MODULE REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.cc api/*.cc convert/*.cc gate/*.cc jobs/*.cc store/*.cc)
set(program main.cc flags.cc library_logs.cc lifetime.cc)
list(REMOVE_ITEM sources ${program})
add_library(som_server STATIC ${sources})
som_own_target(som_server)
target_link_libraries(som_server
  PUBLIC somd::core som_proto
  PRIVATE somd::plot gRPC::grpc++_reflection nlohmann_json::nlohmann_json OpenSSL::Crypto
          prometheus-cpp::pull spdlog::spdlog SQLite::SQLite3 ZLIB::ZLIB)
target_compile_definitions(som_server PUBLIC SOM_VERSION="${PROJECT_VERSION}")
# The work is done in the core; here, optimisation would only cost compile time.
target_compile_options(som_server PRIVATE -O1)
set_source_files_properties(memory.cc store/blobs.cc PROPERTIES COMPILE_OPTIONS -O2)

add_executable(somd ${program})
som_own_target(somd)
target_link_libraries(somd PRIVATE som_server CLI11::CLI11)
if(TARGET absl::log_sink_registry)
  target_link_libraries(somd PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry)
endif()
target_compile_options(somd PRIVATE -O0)
