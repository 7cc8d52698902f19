set(SOM_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest and NumPy")

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME e2e.${name} COMMAND ${SOM_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(e2e.${name} PROPERTIES ENVIRONMENT SOM_BIN=$<TARGET_FILE_DIR:som>)
endforeach()
