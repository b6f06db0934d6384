# find_package(wordloom [COMPONENTS nn models cli]). Only what the headers include is looked for:
# the shared libraries bring the rest.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(fmt)
find_dependency(nlohmann_json 3.11)

include(${CMAKE_CURRENT_LIST_DIR}/wordloom-targets.cmake)

foreach(wordloom_part IN LISTS wordloom_FIND_COMPONENTS)
  if(TARGET wordloom::${wordloom_part})
    set(wordloom_${wordloom_part}_FOUND TRUE)
  elseif(wordloom_FIND_REQUIRED_${wordloom_part})
    set(wordloom_FOUND FALSE)
    set(wordloom_NOT_FOUND_MESSAGE "this installation has no component \"${wordloom_part}\"")
  endif()
endforeach()
