# What `cmake --install` copies. Every path is relative to the prefix, so that it can be moved.
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/wordloom)
set(data ${CMAKE_INSTALL_DATADIR}/wordloom)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/wordloom)

# Installs the headers that the manual names, with those that they include, and no others.
function(install_headers)
  set(waiting ${ARGN})
  set(done)
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST done)
      continue()
    endif()
    list(APPEND done ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${headers}/${folder})
    file(STRINGS ${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"(.*)\"$" "\\1")
    list(APPEND waiting ${includes})
  endwhile()
endfunction()

set(libraries wordloom_nn)
set(public nn/nn.hpp nn/eigen.hpp)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(WORDLOOM_MODELS)
  list(APPEND libraries wordloom_models wordloom_cli)
  list(APPEND public apps/train.hpp models/model_type.hpp models/models.hpp)
  install(DIRECTORY configs apps/examples DESTINATION ${data})
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

  set_property(TARGET wordloom_train wordloom_vectors APPEND
               PROPERTY INSTALL_RPATH ${origin}/${bin_to_lib})
  install(TARGETS wordloom_train wordloom_vectors)
  if(PROJECT_IS_TOP_LEVEL)
    # Otherwise CMake pads the search path with an empty entry, which means the working folder.
    set_target_properties(wordloom_train wordloom_vectors ${libraries} PROPERTIES
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endif()

install_headers(${public})
set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH ${origin})
install(TARGETS ${libraries} EXPORT wordloom-targets)
install(EXPORT wordloom-targets NAMESPACE wordloom:: DESTINATION ${package})
write_basic_package_version_file(wordloom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/wordloom-config.cmake ${PROJECT_BINARY_DIR}/wordloom-config-version.cmake
        DESTINATION ${package})
