# Both programs need only the core, so they can be copied to a machine with a GPU.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
set(support ../core/support/hard_inputs.cc ../core/support/plain.cc ../core/support/synthetic.cc)
add_executable(gpu_test ${sources} ${support})
som_own_target(gpu_test)
target_compile_definitions(gpu_test PRIVATE SOM_WITH_CUDA=1)
target_compile_options(gpu_test PRIVATE -O0)
set_source_files_properties(${support} bound_test.cc cases.cc PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gpu_test PRIVATE
  somd::core CUDA::cudart_static hwy::hwy GTest::gmock GTest::gtest_main)
gtest_discover_tests(gpu_test DISCOVERY_MODE PRE_TEST)

add_executable(gpu_bench ../bench/gpu_bench.cc)
som_own_target(gpu_bench)
target_link_libraries(gpu_bench PRIVATE somd::core)
