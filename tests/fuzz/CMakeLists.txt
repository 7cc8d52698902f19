# libFuzzer on the file readers. A project of its own, as it needs clang and only part of the core:
#   CXX=clang++ cmake -S tests/fuzz -B build-parsers -G Ninja && ninja -C build-parsers
#   mkdir -p build-parsers/corpus
#   build-parsers/read_fuzzer build-parsers/corpus tests/fuzz/seeds -max_total_time=60
cmake_minimum_required(VERSION 3.25)
project(som_fuzz CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(absl CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
file(GLOB sources CONFIGURE_DEPENDS
  ${root}/core/base/*.cc ${root}/core/data/*.cc ${root}/core/io/*.cc ${root}/core/map/grid.cc)
list(FILTER sources EXCLUDE REGEX "/(arrow|parquet|result|container|losses|[a-z]+_archive)[^/]*$")

add_executable(read_fuzzer read_fuzzer.cc ${sources})
target_include_directories(read_fuzzer PRIVATE ${root})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(read_fuzzer PRIVATE ${sanitizers} -gline-tables-only)
target_compile_definitions(read_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(read_fuzzer PRIVATE ${sanitizers})
target_link_libraries(read_fuzzer PRIVATE absl::statusor absl::str_format absl::flat_hash_map
  Eigen3::Eigen hwy::hwy hwy::hwy_contrib TBB::tbb ZLIB::ZLIB ${UTF8PROC_LIBRARY})
