# These folders do little of a run's work, and optimising them fully would take longer than it saves.
set(seldom_run "^(nn/(graph|io|layers)|models/(config|run|train|types)|apps/.+)$")

# Most of a small file's compile time goes into its headers, so a folder's files are compiled as one
# unit. Highway includes a kernel file once for each instruction set, so those stay apart.
function(wordloom_sources target)
  set(folders)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h")
    if(is_kernel OR NOT WORDLOOM_UNITY)
      target_sources(${target} PRIVATE ${source})
      continue()
    endif()
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET name PARENT_PATH folder)
    list(APPEND folders ${folder})
    string(APPEND includes_of_${folder} "#include \"${name}\"\n")
  endforeach()

  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    string(REPLACE "/" "_" unit ${folder})
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes_of_${folder}}")
    target_sources(${target} PRIVATE ${unit})
    if(folder MATCHES "${seldom_run}")
      set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
endfunction()

# wordloom_library(NAME SOURCE...) defines the shared library wordloom::NAME.
function(wordloom_library name)
  set(target wordloom_${name})
  add_library(${target} SHARED)
  wordloom_sources(${target} ${ARGN})
  add_library(wordloom::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VISIBILITY_INLINES_HIDDEN ON)
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/wordloom>)
  target_compile_options(${target} PRIVATE ${compile_to_bind_inside} -fno-math-errno)
  target_link_options(${target} PRIVATE ${link_to_bind_inside})
endfunction()
