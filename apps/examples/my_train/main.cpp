// The whole `train` command, with the layer and the model type that the files beside this register.
#include <apps/train.hpp>

int main(int argc, char** argv) { return train_main(argc, argv); }
