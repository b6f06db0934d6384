# wordloom_library(NAME SOURCE...) defines the shared library wordloom::NAME.
function(wordloom_library name)
  set(target wordloom_${name})
  add_library(${target} SHARED ${ARGN})
  add_library(wordloom::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VISIBILITY_INLINES_HIDDEN ON)
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/wordloom>)
  # Calls bind inside the library, so a user's -O0 copy of a template never replaces ours.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-math-errno)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()
