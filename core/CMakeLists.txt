find_package(Eigen3 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/core/plot/[^/]*$")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu)
if(SOM_WITH_CUDA)
  list(APPEND sources ${kernels})
else()
  list(FILTER sources EXCLUDE REGEX "/core/(search/cuda/|train/cuda_)[^/]*$")
endif()
if(SOM_WITH_ARROW)
  list(FILTER sources EXCLUDE REGEX "/core/io/no_arrow.cc$")
else()
  list(FILTER sources EXCLUDE REGEX "/core/io/arrow/[^/]*$")
endif()
add_library(som_core STATIC ${sources})
add_library(somd::core ALIAS som_core)
som_own_target(som_core)
target_link_libraries(som_core
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::function_ref
  PRIVATE absl::flat_hash_map hwy::hwy hwy::hwy_contrib TBB::tbb ZLIB::ZLIB
          Iconv::Iconv ${UTF8PROC_LIBRARY})
target_compile_definitions(som_core PRIVATE SOM_WITH_CUDA=$<BOOL:${SOM_WITH_CUDA}>)
if(SOM_WITH_CUDA)
  # The static runtime looks for the driver only when it is first used.
  # It is installed beside the core, so that a program needs no CUDA toolkit to link.
  target_link_libraries(som_core PRIVATE $<BUILD_INTERFACE:CUDA::cudart_static>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${SOM_INSTALL_LIBDIR}/libcudart_static.a>)
  install(FILES $<TARGET_FILE:CUDA::cudart_static> DESTINATION ${SOM_INSTALL_LIBDIR}
          COMPONENT development)
endif()
if(SOM_WITH_ARROW)
  target_link_libraries(som_core PRIVATE Arrow::arrow_shared Parquet::parquet_shared)
endif()
# Headers alone, so a program that links the core needs none of these.
target_link_libraries(som_core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>
  $<BUILD_INTERFACE:FastFloat::fast_float> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(som_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
# A multiply and an add fuse only where a kernel asks for it, so that the exact distance has the
# same bits on every processor.
target_compile_options(som_core PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd>)
# Plain loops over every value of a table, which -O2 alone does not turn into vector code.
set_source_files_properties(analysis/rewrite.cc data/normalization.cc data/normalize_fit.cc data/table.cc
  PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
# oneTBB is not built for TSan, so the one file that uses it tells TSan what it guarantees.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=thread")
  set_source_files_properties(base/parallel.cc PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS SOM_TSAN)
endif()
# The kernels are built for plain x86-64, SSE4, AVX2, AVX-512 and AVX-512 with int16 dot products.
target_compile_definitions(som_core PRIVATE HWY_WANT_AVX3_DL HWY_DISABLED_TARGETS=HWY_SSSE3)

som_install_library(som_core core)
install(DIRECTORY ./ DESTINATION ${SOM_INSTALL_INCLUDEDIR}/core COMPONENT development
        FILES_MATCHING PATTERN *.h REGEX "-inl.h$|/cuda_[^/]*.h$|/(arrow|cuda|plot)$" EXCLUDE)

# The pictures need Cairo, which a program that only trains should not.
if(SOM_BUILD_SERVICE OR SOM_BUILD_TESTS)
  add_subdirectory(plot)
endif()
