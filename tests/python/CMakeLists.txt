set(SOM_CLIENT_PYTHON ${PROJECT_SOURCE_DIR}/build/venv-python/bin/python CACHE FILEPATH
  "A Python with tests/python/requirements.txt and client/python installed")

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME python.${name}
    COMMAND ${SOM_CLIENT_PYTHON} -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT SOM_BIN=$<TARGET_FILE_DIR:som>)
endforeach()
