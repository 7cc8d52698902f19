set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} som/v1/*.proto)
file(GLOB services CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} som/v1/*_service.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM services REPLACE "(.*)\\.proto" "${generated}/\\1.grpc.pb.cc" OUTPUT_VARIABLE stubs)
set(headers ${messages} ${stubs})
list(TRANSFORM headers REPLACE "\\.cc$" ".h")

file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${messages} ${stubs} ${headers}
  COMMAND protobuf::protoc -I . --cpp_out=${generated} ${protos}
  COMMAND protobuf::protoc -I . --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${services}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the API")

add_library(som_proto STATIC ${messages} ${stubs})
target_include_directories(som_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(som_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_compile_options(som_proto PRIVATE -O1)
# Most of a stub's compile time goes on gRPC's headers, so the stubs are compiled as one.
set_target_properties(som_proto PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${stubs} PROPERTIES UNITY_GROUP stubs)

som_install_library(som_proto client)
file(GLOB conventions CONFIGURE_DEPENDS *.h)
install(FILES ${conventions} DESTINATION ${SOM_INSTALL_INCLUDEDIR}/proto COMPONENT development)
install(FILES ${headers} DESTINATION ${SOM_INSTALL_INCLUDEDIR}/som/v1 COMPONENT development)
install(DIRECTORY som DESTINATION ${CMAKE_INSTALL_DATADIR}/somd/proto COMPONENT programs)
