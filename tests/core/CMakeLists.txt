file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(core_test ${sources})
som_own_target(core_test)
target_compile_definitions(core_test PRIVATE SOM_TEST_DATA="tests/data" HWY_WANT_AVX3_DL
  HWY_DISABLED_TARGETS=HWY_SSSE3)
# Test bodies are slow to optimise and quick to run.
target_compile_options(core_test PRIVATE -O0)
set_source_files_properties(support/hard_inputs.cc support/plain.cc support/synthetic.cc
  PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(core_test PRIVATE
  somd::core hwy::hwy GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
gtest_discover_tests(core_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)
