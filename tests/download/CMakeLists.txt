find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME download COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/download_test.py)
