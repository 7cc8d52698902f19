add_executable(stream_bench stream_bench.cc)
som_own_target(stream_bench)
target_link_libraries(stream_bench PRIVATE somd::client somd::core)
