# What `cmake --install` copies. Every path is relative to the prefix, so that it can be moved.
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/wordloom)
set(data ${CMAKE_INSTALL_DATADIR}/wordloom)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/wordloom)

set(libraries wordloom_nn)
install(DIRECTORY nn DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
        REGEX "/nn/(ops|kernels.hpp|simd.hpp|vector_math.hpp)$" EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(WORDLOOM_MODELS)
  list(APPEND libraries wordloom_models wordloom_cli)
  install(DIRECTORY models DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
          REGEX "/models/(sampled|types)$" EXCLUDE)
  install(FILES apps/train.hpp DESTINATION ${headers}/apps)
  install(DIRECTORY configs apps/examples DESTINATION ${data})
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

  set_property(TARGET wordloom_train wordloom_vectors APPEND
               PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS wordloom_train wordloom_vectors)
  if(PROJECT_IS_TOP_LEVEL)
    # Otherwise CMake pads the search path with an empty entry, which means the working folder.
    set_target_properties(wordloom_train wordloom_vectors ${libraries} PROPERTIES
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endif()

set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
install(TARGETS ${libraries} EXPORT wordloom-targets)
install(EXPORT wordloom-targets NAMESPACE wordloom:: DESTINATION ${package})
write_basic_package_version_file(wordloom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/wordloom-config.cmake ${PROJECT_BINARY_DIR}/wordloom-config-version.cmake
        DESTINATION ${package})
