#include "apps/train.hpp"

int main(int argc, char** argv) { return train_main(argc, argv); }
