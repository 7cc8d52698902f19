# `cpack` in the build folder makes one Debian package of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The somd project")
set(CPACK_PACKAGE_DESCRIPTION "The somd server, the som command, and their C++ libraries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, openssl")
# What find_package(somd) looks for. The programs run without these.
set(development libabsl-dev libgrpc++-dev libhwy-dev libprotobuf-dev libtbb-dev libutf8proc-dev
                protobuf-compiler-grpc zlib1g-dev)
list(JOIN development ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

install(FILES deploy/systemd/somd.service DESTINATION lib/systemd/system COMPONENT programs)
include(CPack)
