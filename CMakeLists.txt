cmake_minimum_required(VERSION 3.25)
project(somd VERSION 0.1.0 DESCRIPTION "A Self-Organizing Map service" LANGUAGES CXX)

option(SOM_BUILD_SERVICE "Build the server and the clients, not just the core" ON)
option(SOM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SOM_CUDA "Build the GPU path, if nvcc is found" ON)
option(SOM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(SOM_WITH_CUDA OFF)
if(SOM_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(SOM_WITH_CUDA ON)
    # Machine code for Ampere, Ada and Hopper. The driver compiles the PTX for anything newer.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
    endif()
    set(CMAKE_CUDA_STANDARD 17)
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
  endif()
endif()

# Marks a target as our own code: it gets the warnings and the include root.
function(som_own_target target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers
               $<$<BOOL:${SOM_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

find_package(absl CONFIG REQUIRED)

add_subdirectory(core)
if(SOM_BUILD_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(client)
  add_subdirectory(server)
endif()

if(SOM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
