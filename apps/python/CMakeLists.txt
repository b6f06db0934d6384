# The package holds the module, the three libraries, the two programs and the example configs.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN wordloom)
get_target_property(nanobind_library _core LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind_library} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
wordloom_sources(_core ${sources})
target_link_libraries(_core PRIVATE wordloom::cli)
target_compile_definitions(_core PRIVATE WORDLOOM_VERSION="${PROJECT_VERSION}")

# A wheel cannot hold links, so the libraries go without their version numbers.
set(binaries _core wordloom_nn wordloom_models wordloom_cli wordloom_train wordloom_vectors)
foreach(property VERSION SOVERSION)
  set_property(TARGET wordloom_nn wordloom_models wordloom_cli PROPERTY ${property})
endforeach()
set_target_properties(${binaries} PROPERTIES INSTALL_RPATH ${origin} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${binaries} LIBRARY DESTINATION wordloom RUNTIME DESTINATION wordloom)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs DESTINATION wordloom)
