# $WORDLOOM_PYTHON is a Python with gensim, numpy, safetensors and scikit-learn.
add_test(NAME interop
  COMMAND sh -c [[test -n "$WORDLOOM_PYTHON" || exit 77; exec "$WORDLOOM_PYTHON" -B "$0"]]
          ${CMAKE_CURRENT_SOURCE_DIR}/interop_test.py)
set_tests_properties(interop PROPERTIES
  SKIP_RETURN_CODE 77
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
