# `cpack` makes a Debian package of what install.cmake lists.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Wordloom authors")
set(CPACK_PACKAGE_DESCRIPTION "The programs train and vectors, the C++ libraries with their headers,
and example configs.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The headers include these; the programs run without them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libeigen3-dev (>= 3.4), libfmt-dev, nlohmann-json3-dev (>= 3.11)")
include(CPack)
