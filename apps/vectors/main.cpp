#include "apps/vectors/commands.hpp"

int main(int argc, char** argv) { return cli::vectors_main(argc, argv); }
