"""For scripts that convert GloVe's files. `load_word2vec_format` reads those as they are."""

from wordloom.files import FileName
from wordloom.keyed_vectors import KeyedVectors


def glove2word2vec(glove_input_file: FileName, word2vec_output_file: FileName) -> tuple[int, int]:
    """Writes the vectors with word2vec's header, and returns their number and their length."""
    vectors = KeyedVectors.load_word2vec_format(glove_input_file)
    vectors.save_word2vec_format(word2vec_output_file)
    return len(vectors), vectors.vector_size
