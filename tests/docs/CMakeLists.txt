find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME docs/config
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/config_reference.py --check)
add_test(NAME docs/layout COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/layout.py)
